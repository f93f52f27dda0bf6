cmake_minimum_required(VERSION 4.4)
project(millpond VERSION 0.1.0 LANGUAGES CXX)

option(MILLPOND_BUILD_PYTHON "Build the Python module instead of the C++ library" OFF)
option(MILLPOND_BUILD_TESTS "Build the C++ tests and examples" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Millpond needs GCC 16 or later, got ${CMAKE_CXX_COMPILER_VERSION}. "
    "Name another compiler in CXX.")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Results must not depend on which products the compiler chooses to fuse.
add_compile_options(-ffp-contract=off -Wall -Wextra)

include(cmake/dependencies.cmake)
add_subdirectory(src)

if(MILLPOND_BUILD_PYTHON)
  add_subdirectory(python/bindings)
else()
  include(cmake/install.cmake)
endif()

if(MILLPOND_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(examples)
endif()
