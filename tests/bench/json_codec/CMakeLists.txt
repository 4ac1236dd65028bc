byname_benchmark(json_codec_bench byname::schema benchmark::benchmark workloads_stubs)
