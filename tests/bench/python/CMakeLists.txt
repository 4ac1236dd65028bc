byname_benchmark(python_bench_server byname::server)
