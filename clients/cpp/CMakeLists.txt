byname_library(client)
target_link_libraries(byname_client
  PUBLIC byname::schema
  PRIVATE byname::execution fmt::fmt PkgConfig::byname_grpcpp simdjson::simdjson Threads::Threads)
