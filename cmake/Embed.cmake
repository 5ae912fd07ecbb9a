# gpuarray_embed(target file...) lets the target's sources take a file's text as a string literal:
#
#   constexpr const char *text =
#   #include "cluda.h.inc"
#       ;
function(gpuarray_embed target)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/embedded/${target}")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(READ "${file}" text)
    file(WRITE "${folder}/${name}.new" "R\"gpuarray_file(${text})gpuarray_file\"\n")
    configure_file("${folder}/${name}.new" "${folder}/${name}.inc" COPYONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
