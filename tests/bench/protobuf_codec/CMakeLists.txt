byname_benchmark(protobuf_codec_bench byname::schema benchmark::benchmark workloads_stubs)
