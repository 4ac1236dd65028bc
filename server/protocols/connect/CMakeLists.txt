byname_library(connect)
target_link_libraries(byname_connect
  PUBLIC byname::call
  PRIVATE byname::grpc byname::jsonrpc byname::schema)
