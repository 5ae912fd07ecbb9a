# One suite for every device, through the public ABI alone. bin/conformance finds its kernels in
# ../share/conformance, so the build tree can be moved to another machine.
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(CUDAToolkit QUIET)
find_package(OpenCL QUIET)

file(GLOB sources CONFIGURE_DEPENDS *.c harness/*.c)
add_executable(conformance ${sources})
set_target_properties(conformance PROPERTIES C_STANDARD 11 ENABLE_EXPORTS ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(conformance PRIVATE _GNU_SOURCE)
target_link_libraries(conformance PRIVATE
  gpuarray::gpuarray PkgConfig::cmocka Threads::Threads m ${CMAKE_DL_LIBS})

set(data "${PROJECT_BINARY_DIR}/share/conformance")
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel FILENAME name)
  configure_file("${kernel}" "${data}/${name}" COPYONLY)
endforeach()

function(add_test_plugin name source folder)
  add_library(plugin_${name} MODULE plugins/${source})
  target_include_directories(plugin_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_compile_definitions(plugin_${name} PRIVATE ${name})
  target_link_libraries(plugin_${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(plugin_${name} PROPERTIES C_STANDARD 11 PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY "${data}/${folder}")
  add_dependencies(conformance plugin_${name})
endfunction()

add_test_plugin(faulty faulty.c faulty)
add_test_plugin(vague vague.c vague)
add_test_plugin(elder elder.c elder)
target_include_directories(plugin_elder BEFORE PRIVATE plugins/first_release)
foreach(flaw empty_table newer_version no_entry_point no_table short_table)
  add_test_plugin(${flaw} unfit.c unfit)
endforeach()

# Every function in it must be in bad_arguments.c.
configure_file("${PROJECT_SOURCE_DIR}/src/api/exports.map" "${data}/" COPYONLY)

configure_file("${PROJECT_SOURCE_DIR}/scripts/mpirun-here" "${data}/" COPYONLY)

if(OpenCL_FOUND)
  target_compile_definitions(conformance PRIVATE HAVE_OPENCL)
  target_link_libraries(conformance PRIVATE OpenCL::OpenCL)
endif()

if(TARGET gpuarray_cuda)
  target_compile_definitions(conformance PRIVATE HAVE_CUDA_PLUGIN)
endif()

if(TARGET CUDA::cudart_static)
  target_compile_definitions(conformance PRIVATE HAVE_CUDA_RUNTIME)
  target_link_libraries(conformance PRIVATE CUDA::cudart_static)
endif()

if(CUDAToolkit_NVCC_EXECUTABLE)
  foreach(name clusters native variables)
    foreach(kind ptx cubin fatbin)
      add_custom_command(OUTPUT "${data}/${name}.${kind}" DEPENDS kernels/${name}.cu VERBATIM
        COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --${kind} -arch=sm_90 -allow-unsupported-compiler
                -o "${data}/${name}.${kind}" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cu")
      target_sources(conformance PRIVATE "${data}/${name}.${kind}")
    endforeach()
  endforeach()
endif()

# Those who write a plugin run it on theirs. It finds its files from its own place.
file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_PREFIX}/bin" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(conformance PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")
install(PROGRAMS $<TARGET_FILE:conformance> DESTINATION bin RENAME gpuarray-conformance)
install(DIRECTORY "${data}" DESTINATION share USE_SOURCE_PERMISSIONS)

# `scripts/test quick` leaves out these groups, which take half of the time.
set(slow_groups blas collectives faults lost_ranks tuning)
file(GLOB groups RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.c)
list(TRANSFORM groups REPLACE "\\.c$" "")
list(REMOVE_ITEM groups array_fixtures ${slow_groups})
add_test(NAME conformance.slow COMMAND conformance -j 2 ${slow_groups})
add_test(NAME conformance.quick COMMAND conformance -j 2 ${groups})
set_tests_properties(conformance.slow conformance.quick PROPERTIES PROCESSORS 2)
set_tests_properties(conformance.slow PROPERTIES LABELS slow)

# Oclgrind finds races and bad accesses in the kernels that arrays get on a GPU.
find_program(GPUARRAY_OCLGRIND oclgrind REQUIRED)
if(NOT GPUARRAY_SANITIZE)
  add_test(NAME conformance.arrays_under_oclgrind
    COMMAND "${GPUARRAY_OCLGRIND}" --data-races $<TARGET_FILE:conformance> -d opencl0:0 -j 2 array_*)
  set_tests_properties(conformance.arrays_under_oclgrind PROPERTIES PROCESSORS 2 LABELS slow
    ENVIRONMENT GPUARRAY_ARRAY_PLANS=gpu
    FAIL_REGULAR_EXPRESSION "data race;Invalid (read|write);Invalid memory;divergence;OCLGRIND")
endif()
