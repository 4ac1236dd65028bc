foreach(room options call protocols/grpc protocols/jsonrpc protocols/connect protocols/mcp
             services explorer)
  add_subdirectory(${room})
endforeach()

byname_library(server)
target_link_libraries(byname_server
  PUBLIC byname::dispatch byname::options PkgConfig::byname_prometheus
  PRIVATE byname::grpc byname::jsonrpc byname::connect byname::mcp byname::services
          byname::explorer fmt::fmt OpenSSL::Crypto)

if(BYNAME_GRPC)
  add_subdirectory(grpc_host)
endif()
