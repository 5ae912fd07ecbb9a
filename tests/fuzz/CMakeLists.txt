# libFuzzer on the library's parsers. A project of its own, since it needs Clang and few sources.
cmake_minimum_required(VERSION 3.22)
project(gpuarray_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")

set(core error file process types device/device_name
  compile/binary compile/binary_file compile/declarations compile/header_search compile/includes
  compile/lexer compile/macros compile/source compile/unit)
set(others core/launch/tuning/result core/launch/tuning/results_file
  backends/cuda/ptx backends/cuda/signature)
list(TRANSFORM core REPLACE ".+" "${root}/src/core/\\0.cpp")
list(TRANSFORM others REPLACE ".+" "${root}/src/\\0.cpp")
file(GLOB checks CONFIGURE_DEPENDS *.cpp)
file(GLOB ptx CONFIGURE_DEPENDS "${root}/src/ptx/*.cpp")
list(APPEND others ${ptx})

add_executable(fuzz ${core} ${others} ${checks})
set_source_files_properties(${core} PROPERTIES UNITY_GROUP core)
set_source_files_properties(${others} ${checks} PROPERTIES UNITY_GROUP others)
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(fuzz PRIVATE "${root}/include" "${root}/src")
target_compile_definitions(fuzz PRIVATE FMT_HEADER_ONLY= _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE ${sanitizers} -O1 -Wall -Wextra -gline-tables-only)
target_link_options(fuzz PRIVATE ${sanitizers})

# Each run starts from the seeds alone, with fixed random numbers, and keeps no corpus.
function(fuzz_parser name runs)
  file(GLOB seeds CONFIGURE_DEPENDS ${ARGN} "seeds/${name}/*")
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz.${name} COMMAND fuzz --parser=${name} -seed=1 -runs=${runs} -max_len=4096
           -timeout=20 -print_funcs=0 -seed_inputs=${seeds} -dict=${PROJECT_SOURCE_DIR}/words.dict)
endfunction()

enable_testing()
fuzz_parser(includes 8000)
fuzz_parser(signatures 12000)
fuzz_parser(device_names 20000)
fuzz_parser(binaries 30000 "${root}/tests/conformance/kernels/saved_*")
fuzz_parser(tuning 20000)
