if(BYNAME_GRPC)
  byname_benchmark(echo_client byname::client workloads_stubs)
endif()
