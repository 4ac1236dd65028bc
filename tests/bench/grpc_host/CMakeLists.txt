byname_benchmark(generic_server byname::grpc_host protobuf::libprotobuf)
