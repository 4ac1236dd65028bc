byname_library(client)
target_link_libraries(byname_client
  PUBLIC byname::schema
  PRIVATE byname::http fmt::fmt protobuf::libprotobuf Threads::Threads)
