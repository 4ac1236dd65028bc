byname_library(grpc_host)
target_link_libraries(byname_grpc_host
  PUBLIC byname::server PkgConfig::byname_grpcpp
  PRIVATE byname::grpc byname::services)
