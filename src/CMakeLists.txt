# The standard library's headers take most of the compile time, so each folder is one unit.
function(gpuarray_join_folders target)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp array/*.cpp)
add_library(gpuarray_core STATIC ${core_sources})
target_link_libraries(gpuarray_core PUBLIC gpuarray_internal)
gpuarray_join_folders(gpuarray_core ${core_sources})
# Its header is slow to compile, so one small unit has it.
find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(gpuarray_core PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(core/device/trace_json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Unoptimised, it would take half of the time of the tests that build a program again and again.
if(GPUARRAY_SANITIZE)
  set_source_files_properties(core/compile/lexer.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
file(GLOB device_code CONFIGURE_DEPENDS array/*/device/*.cluda core/launch/tuning/*.cluda
     core/compile/dialect/*.cluda core/compile/*.cl "${PROJECT_SOURCE_DIR}/include/gpuarray/*.cuh")
gpuarray_embed(gpuarray_core ${device_code})

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(gpuarray_api OBJECT ${api_sources})
target_link_libraries(gpuarray_api PUBLIC gpuarray_core)
gpuarray_join_folders(gpuarray_api ${api_sources})

set(exports "${PROJECT_SOURCE_DIR}/src/api/exports.map")
add_library(gpuarray SHARED)
target_link_libraries(gpuarray PRIVATE gpuarray_api gpuarray_core)
target_include_directories(gpuarray INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
# Its threads and exit handlers outlive a dlclose.
target_link_options(gpuarray PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                    "LINKER:-Bsymbolic-functions")
set_target_properties(gpuarray PROPERTIES SOVERSION 3 LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" LINK_DEPENDS "${exports}")
add_library(gpuarray::gpuarray ALIAS gpuarray)
