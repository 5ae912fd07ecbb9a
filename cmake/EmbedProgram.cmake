# gpuarray_embed_program(target name source
#                        [ARCHITECTURES sm_90...] [DEVICES opencl0:0...]
#                        [OPTIONS option...] [INSTANCES kernel<type>...])
#
# Compiles `source` at build time, once for each device of this machine and each architecture, and
# gives the target the header `name`.h. That defines `name`, a list for gpuprogram_load_images().
cmake_policy(VERSION 3.16...3.22)

function(gpuarray_embed_program target name source)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" "ARCHITECTURES;DEVICES;OPTIONS;INSTANCES")
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "gpuarray_embed_program needs CMake 3.21")
  elseif(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpuarray_embed_program does not know ${given_UNPARSED_ARGUMENTS}")
  elseif(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "gpuarray_embed_program: \"${name}\" is no name for a C variable")
  elseif(NOT given_ARCHITECTURES AND NOT given_DEVICES)
    message(FATAL_ERROR "gpuarray_embed_program needs ARCHITECTURES, such as sm_90, or DEVICES")
  endif()

  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/gpuarray_programs/${target}")
  set(header "${folder}/${name}.h")
  file(MAKE_DIRECTORY "${folder}")
  list(TRANSFORM given_ARCHITECTURES PREPEND --architecture=)
  list(TRANSFORM given_DEVICES PREPEND --device=)
  list(TRANSFORM given_OPTIONS PREPEND --option=)
  list(TRANSFORM given_INSTANCES PREPEND --instance=)
  add_custom_command(OUTPUT "${header}" DEPENDS "${source}" gpuarray::embed DEPFILE "${header}.d"
    COMMAND gpuarray::embed "--name=${name}" "--source=${source}" "--header=${header}"
            ${given_ARCHITECTURES} ${given_DEVICES} ${given_OPTIONS} ${given_INSTANCES}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the kernels of ${source}" VERBATIM)
  target_sources(${target} PRIVATE "${header}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
