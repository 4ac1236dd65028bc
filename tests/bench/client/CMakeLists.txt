if(BYNAME_GRPC)
  byname_benchmark(client_load byname::client workloads_stubs)
endif()
