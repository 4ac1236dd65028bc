find_package(RTTR REQUIRED CONFIG PATHS /usr/share/rttr/cmake)

byname_benchmark(reflection_bench byname::reflection RTTR::Core benchmark::benchmark_main)
target_include_directories(reflection_bench PRIVATE "${PROJECT_SOURCE_DIR}/server/examples")
