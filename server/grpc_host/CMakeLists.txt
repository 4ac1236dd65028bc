byname_library(grpc_host)
# It is one more transport of the server's pipeline, whose headers are private.
target_include_directories(byname_grpc_host PRIVATE ../src)
target_link_libraries(byname_grpc_host
  PUBLIC byname::server PkgConfig::byname_grpcpp
  PRIVATE byname::schema)
