file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(per_instruction_set|linked_lapack)\\.cpp$")

add_library(millpond STATIC ${sources})
add_library(millpond::millpond ALIAS millpond)
target_compile_features(millpond PUBLIC cxx_std_23)
target_include_directories(millpond
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(millpond PRIVATE Threads::Threads $<BUILD_INTERFACE:millpond_headers>)

if(MILLPOND_BUILD_PYTHON)
  set_target_properties(millpond PROPERTIES CXX_VISIBILITY_PRESET hidden)
else()
  target_sources(millpond PRIVATE base/linked_lapack.cpp)
  target_link_libraries(millpond PRIVATE LAPACK::LAPACK)
endif()

# Compiles the kernels once more, with the flags that follow the name.
function(add_instruction_set name)
  add_library(kernels_${name} OBJECT base/kernels/per_instruction_set.cpp)
  target_include_directories(kernels_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(kernels_${name} PRIVATE millpond_headers)
  # GCC interleaves independent chains of instructions only if asked to schedule early.
  target_compile_options(kernels_${name} PRIVATE
    -O2 $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns -fsched-pressure> ${ARGN})
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
    # These checks pin every inlined vector in memory, and GCC then compiles for five minutes.
    # AddressSanitizer still checks each load and store.
    target_compile_options(kernels_${name} PRIVATE -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  endif()
  target_compile_definitions(kernels_${name} PRIVATE
    MILLPOND_SET=${name} MILLPOND_SET_NAME="${name}" MILLPOND_TABLE=${name}_table xsimd=xsimd_${name})
  set_target_properties(kernels_${name} PROPERTIES UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden)
  target_sources(millpond PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_instruction_set(baseline)  # SSE2 or NEON
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 -mavx2 -mfma)
  add_instruction_set(avx512 -mavx512f -mfma)
endif()
