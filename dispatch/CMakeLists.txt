byname_library(dispatch)
target_link_libraries(byname_dispatch
  PUBLIC byname::reflection Threads::Threads
  PRIVATE fmt::fmt spdlog::spdlog)
