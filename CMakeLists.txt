cmake_minimum_required(VERSION 3.22)
file(STRINGS include/gpuarray/version.h version REGEX "#define GPUARRAY_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/gpuarray/version.h)
project(gpuarray VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Write a GPU kernel once, and run it on CUDA, OpenCL or a CPU")

option(GPUARRAY_TESTS "Build the tests" OFF)
option(GPUARRAY_BENCH "Build the benchmarks" OFF)
option(GPUARRAY_WERROR "Treat warnings as errors" OFF)
option(GPUARRAY_COUNT_WORK "Let the tests count the basic blocks that the library runs" OFF)
option(GPUARRAY_FUZZ "Build for libFuzzer, with Clang and the address sanitizer" OFF)
set(GPUARRAY_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out as the installed one, and can be moved as that can.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra)
if(GPUARRAY_WERROR)
  add_compile_options(-Werror)
endif()
if(GPUARRAY_SANITIZE)
  add_compile_options(-fsanitize=${GPUARRAY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${GPUARRAY_SANITIZE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # Extensions and drivers are called through C types that differ from their own in name alone.
    add_compile_options(-fno-sanitize=function)
    if(GPUARRAY_SANITIZE MATCHES address)
      add_compile_options(-fsanitize-address-use-after-return=never)
    endif()
    # Clang would link the runtime into each program, where the tests cannot wrap operator new.
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-runtime-dir OUTPUT_VARIABLE runtime
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    add_link_options(-shared-libsan "LINKER:-rpath,${runtime}")
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Embed.cmake)
find_package(Threads REQUIRED)
find_path(GPUARRAY_FMT_INCLUDE_DIR fmt/core.h)
find_path(GPUARRAY_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT GPUARRAY_FMT_INCLUDE_DIR OR NOT GPUARRAY_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "gpuarray needs the headers of fmt and xxHash: "
                      "install libfmt-dev and libxxhash-dev")
endif()

# What the library and its plugins are compiled with.
add_library(gpuarray_internal INTERFACE)
target_include_directories(gpuarray_internal INTERFACE include src)
target_include_directories(gpuarray_internal SYSTEM INTERFACE "${GPUARRAY_FMT_INCLUDE_DIR}"
                           "${GPUARRAY_XXHASH_INCLUDE_DIR}")
target_compile_options(gpuarray_internal INTERFACE -fvisibility=hidden -fvisibility-inlines-hidden
                       -fno-semantic-interposition)
target_link_libraries(gpuarray_internal INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
if(GPUARRAY_FUZZ)
  target_compile_options(gpuarray_internal INTERFACE -fsanitize=fuzzer-no-link)
  target_compile_definitions(gpuarray_internal INTERFACE _GLIBCXX_ASSERTIONS)
endif()
if(GPUARRAY_COUNT_WORK)
  target_compile_options(gpuarray_internal INTERFACE -fsanitize-coverage=trace-pc)
  add_compile_definitions(GPUARRAY_COUNT_WORK)
endif()

add_subdirectory(src)
add_subdirectory(src/ptx)
add_subdirectory(src/backends)
add_subdirectory(src/frontend)
add_subdirectory(python/fast_call)
include(cmake/Install.cmake)

if(GPUARRAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GPUARRAY_BENCH)
  add_subdirectory(bench)
endif()
