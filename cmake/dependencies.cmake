# Defines millpond_headers, for the header-only libraries, and finds the rest.

find_package(Threads REQUIRED)
add_library(millpond_headers INTERFACE)

if(MILLPOND_BUILD_PYTHON)
  # pip has installed the headers as build requirements, and SciPy brings LAPACK at run time.
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c [[
from importlib.util import find_spec
print(*(find_spec(name).submodule_search_locations[0] for name in ("pythran", "nlohmann_json", "nanobind")), sep=";", end="")]]
    OUTPUT_VARIABLE packages COMMAND_ERROR_IS_FATAL ANY)
  list(POP_FRONT packages pythran_folder json_folder nanobind_folder)
  target_include_directories(millpond_headers SYSTEM INTERFACE ${pythran_folder} ${json_folder}/include)
  find_package(nanobind 3 CONFIG REQUIRED PATHS ${nanobind_folder}/cmake NO_DEFAULT_PATH)
else()
  # Debian's CMake package for xsimd asks to link a library, xtl, that does not exist.
  find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED)
  target_include_directories(millpond_headers SYSTEM INTERFACE ${XSIMD_INCLUDE_DIR})
  find_package(nlohmann_json 3.11 REQUIRED)
  target_link_libraries(millpond_headers INTERFACE nlohmann_json::nlohmann_json)
  # The reference BLAS, which CMake would also accept, is 20 times slower.
  set(BLA_VENDOR OpenBLAS)
  find_package(LAPACK REQUIRED)
endif()
