find_package(RTTR REQUIRED CONFIG PATHS /usr/share/rttr/cmake)

byname_benchmark(dispatch_bench byname::dispatch RTTR::Core benchmark::benchmark_main)
