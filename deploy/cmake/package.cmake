# Installs what find_package(byname) reads.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/byname")

configure_file("${CMAKE_CURRENT_LIST_DIR}/byname-config.cmake.in" byname-config.cmake @ONLY)
write_basic_package_version_file(byname-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT byname-targets NAMESPACE byname:: DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/byname-config.cmake"
              "${PROJECT_BINARY_DIR}/byname-config-version.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/byname-dependencies.cmake"
        DESTINATION "${package_dir}")
