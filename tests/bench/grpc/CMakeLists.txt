byname_benchmark(peer_server workloads_stubs Boost::headers)
byname_benchmark(work_server byname::server)
byname_benchmark(write_samples byname::schema workloads_stubs)
byname_benchmark(grpc_load PkgConfig::byname_grpcpp)
