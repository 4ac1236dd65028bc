byname_benchmark(json_codec_bench byname::proto benchmark::benchmark workloads_stubs)
