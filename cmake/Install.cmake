# Every installed path is relative to another, so that the prefix can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS gpuarray EXPORT gpuarray LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY include/gpuarray DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpuarray")
install(EXPORT gpuarray NAMESPACE gpuarray:: FILE gpuarrayConfig.cmake
        DESTINATION "${package_folder}")
write_basic_package_version_file(gpuarrayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(pkgconfig/gpuarray.pc.in gpuarray.pc @ONLY)

install(FILES "${PROJECT_BINARY_DIR}/gpuarrayConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/gpuarray.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
