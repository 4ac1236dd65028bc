byname_library(call)
target_link_libraries(byname_call
  PUBLIC byname::dispatch byname::http byname::options byname::schema
  PRIVATE fmt::fmt spdlog::spdlog)
