byname_benchmark(protobuf_codec_bench byname::proto benchmark::benchmark workloads_stubs)
