# libFuzzer on the library's parsers. Without GPUARRAY_FUZZ, only clang-tidy reads these sources.
file(GLOB checks CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${checks} $<TARGET_OBJECTS:gpuarray_cuda>)
target_link_libraries(fuzz PRIVATE gpuarray_core gpuarray_ptx_checks)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer -static-libsan)
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
if(NOT GPUARRAY_FUZZ)
  set_target_properties(fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# Each run starts from the seeds alone, with fixed random numbers, and keeps no corpus.
function(fuzz_parser name runs)
  file(GLOB seeds CONFIGURE_DEPENDS ${ARGN} "seeds/${name}/*")
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz.${name} COMMAND fuzz --parser=${name} -seed=1 -runs=${runs} -max_len=4096
           -timeout=20 -print_funcs=0 -seed_inputs=${seeds}
           -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict)
endfunction()

fuzz_parser(includes 8000)
fuzz_parser(signatures 12000)
fuzz_parser(device_names 20000)
fuzz_parser(binaries 30000 "${PROJECT_SOURCE_DIR}/tests/conformance/kernels/saved_*")
fuzz_parser(tuning 20000)
