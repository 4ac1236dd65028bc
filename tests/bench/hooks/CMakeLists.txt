if(TARGET jwt_callers)
  byname_benchmark(hooks_bench jwt_callers byname::call benchmark::benchmark_main)
  target_include_directories(hooks_bench PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/server/src")
endif()
