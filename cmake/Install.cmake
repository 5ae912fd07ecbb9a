# Every installed path is relative to another, so that the prefix can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS gpuarray EXPORT gpuarray LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
if(GPUARRAY_LOADER_LICENSE)
  install(FILES "${GPUARRAY_LOADER_LICENSE}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses"
          RENAME ocl-icd)
endif()
# The rest is for C and C++.
if(SKBUILD)
  return()
endif()

install(DIRECTORY include/gpuarray DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

add_executable(gpuarray-embed src/embed/main.cpp)
target_link_libraries(gpuarray-embed PRIVATE gpuarray)
file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_FULL_LIBEXECDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(gpuarray-embed PROPERTIES EXPORT_NAME embed INSTALL_RPATH "$ORIGIN/${to_lib}"
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
install(TARGETS gpuarray-embed EXPORT gpuarray RUNTIME DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpuarray")
install(EXPORT gpuarray NAMESPACE gpuarray:: FILE gpuarrayTargets.cmake
        DESTINATION "${package_folder}")
write_basic_package_version_file(gpuarrayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gpuarrayConfig.cmake cmake/EmbedProgram.cmake
        "${PROJECT_BINARY_DIR}/gpuarrayConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(pkgconfig/gpuarray.pc.in gpuarray.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/gpuarray.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
