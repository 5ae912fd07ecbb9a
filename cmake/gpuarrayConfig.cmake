include("${CMAKE_CURRENT_LIST_DIR}/gpuarrayTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/EmbedProgram.cmake")
