add_subdirectory(memory)
add_subdirectory(execution)

byname_library(dispatch)
target_link_libraries(byname_dispatch PUBLIC byname::execution PRIVATE fmt::fmt)
