# A program that carries its kernels, compiled:
#   cmake -S examples/embedded -B FOLDER -DCMAKE_PREFIX_PATH=PREFIX [-DDEVICES=opencl0:0]
cmake_minimum_required(VERSION 3.21)
project(squares CXX)
set(CMAKE_CXX_STANDARD 17)
set(ARCHITECTURES sm_80 sm_90 compute_80 CACHE STRING "GPUs to compile for; they need not be here")
set(DEVICES "" CACHE STRING "Devices of this machine to compile for")

find_package(gpuarray REQUIRED)
add_executable(squares main.cpp)
target_link_libraries(squares PRIVATE gpuarray::gpuarray)
gpuarray_embed_program(squares kernels squares.cluda
                       ARCHITECTURES ${ARCHITECTURES} DEVICES ${DEVICES})
