find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(millpond_tests ${sources} allocation_counter.cpp)
target_include_directories(millpond_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(millpond_tests PRIVATE millpond GTest::gtest_main)
target_compile_options(millpond_tests PRIVATE -O0)  # they compile for longer than they run
gtest_discover_tests(millpond_tests DISCOVERY_MODE PRE_TEST)

# Not run here, where there is no installed library; listed so that clang-tidy sees it.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL ../consumer/main.cpp)
target_link_libraries(consumer_source PRIVATE millpond)
