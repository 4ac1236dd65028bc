if(BYNAME_GRPC)
  byname_test(client_test byname::client byname::server)
endif()
