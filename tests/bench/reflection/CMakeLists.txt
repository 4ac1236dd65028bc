byname_rttr_part(rttr_fields)
byname_benchmark(reflection_bench byname::reflection rttr_fields benchmark::benchmark_main)
target_include_directories(reflection_bench PRIVATE "${PROJECT_SOURCE_DIR}/examples")
