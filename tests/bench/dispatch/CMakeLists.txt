byname_rttr_part(rttr_calls)
byname_benchmark(dispatch_bench byname::dispatch rttr_calls benchmark::benchmark_main)
byname_benchmark(signatures_bench byname::dispatch benchmark::benchmark)
