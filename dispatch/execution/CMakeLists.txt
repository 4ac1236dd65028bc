byname_library(execution)
target_link_libraries(byname_execution PUBLIC byname::memory PRIVATE fmt::fmt spdlog::spdlog)
byname_compile_alone(src/files.cpp)
