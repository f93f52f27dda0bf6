include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/millpond)
install(TARGETS millpond EXPORT millpond_targets)
install(DIRECTORY include/millpond TYPE INCLUDE)
install(EXPORT millpond_targets NAMESPACE millpond:: FILE millpond-targets.cmake
        DESTINATION ${config_folder})
write_basic_package_version_file(millpond-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/millpond-config.cmake ${PROJECT_BINARY_DIR}/millpond-config-version.cmake
        DESTINATION ${config_folder})
