byname_library(memory)
target_link_libraries(byname_memory PUBLIC byname::reflection Threads::Threads)
