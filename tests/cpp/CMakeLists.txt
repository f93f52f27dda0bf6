find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(millpond_tests ${sources} allocation_counter.cpp)
target_include_directories(millpond_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(millpond_tests PRIVATE millpond GTest::gtest_main)
target_compile_options(millpond_tests PRIVATE -O0)  # they compile for longer than they run
gtest_discover_tests(millpond_tests DISCOVERY_MODE PRE_TEST)

# Neither can be run here; they are listed so that clang-tidy and `make fuzz` find them.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL ../consumer/main.cpp)
target_link_libraries(consumer_source PRIVATE millpond)
add_executable(fuzz_model_loader EXCLUDE_FROM_ALL ../fuzz/model_loader.cpp)
target_include_directories(fuzz_model_loader PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_model_loader PRIVATE millpond -fsanitize=fuzzer)
