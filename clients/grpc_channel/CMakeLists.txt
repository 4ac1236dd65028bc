byname_library(grpc_channel)
target_link_libraries(byname_grpc_channel
  PUBLIC byname::client PkgConfig::byname_grpcpp
  PRIVATE byname::http)
