include(CMakeFindDependencyMacro)
find_dependency(Threads)

set(_millpond_outer_vendor "${BLA_VENDOR}")
set(BLA_VENDOR OpenBLAS)
find_dependency(LAPACK)
set(BLA_VENDOR "${_millpond_outer_vendor}")
unset(_millpond_outer_vendor)

include("${CMAKE_CURRENT_LIST_DIR}/millpond-targets.cmake")
