file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp array/*.cpp)
add_library(gpuarray_core STATIC ${core_sources})
target_link_libraries(gpuarray_core PUBLIC gpuarray_internal)
file(GLOB device_code CONFIGURE_DEPENDS array/device/*.cluda)
gpuarray_embed(gpuarray_core ${device_code})

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(gpuarray_api OBJECT ${api_sources})
target_link_libraries(gpuarray_api PUBLIC gpuarray_core)

# Makes a libgpuarray.so.3 in `folder`. Further sources take the place of their twins in the core.
function(gpuarray_add_library name folder)
  set(exports "${PROJECT_SOURCE_DIR}/src/api/exports.map")
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE gpuarray_api gpuarray_core)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  # Its threads and exit handlers outlive a dlclose.
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                      "LINKER:-Bsymbolic-functions")
  set_target_properties(${name} PROPERTIES OUTPUT_NAME gpuarray SOVERSION 3 LINKER_LANGUAGE CXX
                        LIBRARY_OUTPUT_DIRECTORY "${folder}" LINK_DEPENDS "${exports}")
endfunction()

gpuarray_add_library(gpuarray "${PROJECT_BINARY_DIR}/lib")
add_library(gpuarray::gpuarray ALIAS gpuarray)
