byname_library(explorer)
target_link_libraries(byname_explorer PUBLIC byname::call)

include(embed.cmake)
byname_embed_explorer("${CMAKE_CURRENT_BINARY_DIR}/embedded/explorer_files.inc")
target_include_directories(byname_explorer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
