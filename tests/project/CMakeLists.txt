# Checks of the project as a whole: its layers, its binary interface, and an installed copy.

# A sanitised library needs its runtime in every client, and these checks run little of its code.
if(GPUARRAY_SANITIZE)
  return()
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_executable(compile_for_cuda compile_for_cuda.c)
target_link_libraries(compile_for_cuda PRIVATE gpuarray::gpuarray)
# A tool of these tests, and no test program: those are in bin/.
set_target_properties(compile_for_cuda PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Holds the examples to the project's warnings, and lists them for clang-tidy.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
add_library(examples OBJECT ${examples})
target_link_libraries(examples PRIVATE gpuarray::gpuarray)

set(environment
  "BUILD_DIR=${PROJECT_BINARY_DIR}"
  "CC=${CMAKE_C_COMPILER}"
  "CMAKE=${CMAKE_COMMAND}"
  "COMPILE_FOR_CUDA=$<TARGET_FILE:compile_for_cuda>"
  "CUDA_INCLUDE_DIR=${GPUARRAY_CUDA_INCLUDE_DIR}"
  "CXX=${CMAKE_CXX_COMPILER}"
  "GPUARRAY_CACHE_PATH=off")

foreach(subject abi binaries cuda_kernels headers install layers python_layers runners)
  add_test(NAME project.${subject}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py)
  set_tests_properties(project.${subject} PROPERTIES ENVIRONMENT "${environment}" LABELS project)
endforeach()
set_property(TEST project.cuda_kernels project.install APPEND PROPERTY LABELS slow)
