# A project of its own: cmake -S examples -B FOLDER -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(axpy C)

find_package(gpuarray REQUIRED)
add_executable(axpy axpy.c)
target_link_libraries(axpy PRIVATE gpuarray::gpuarray)
