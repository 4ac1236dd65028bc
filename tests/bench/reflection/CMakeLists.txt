find_package(RTTR REQUIRED CONFIG PATHS /usr/share/rttr/cmake)

# Clang cannot compile RTTR's headers as C++20.
add_library(rttr_fields OBJECT EXCLUDE_FROM_ALL rttr_fields.cpp)
set_target_properties(rttr_fields PROPERTIES CXX_STANDARD 17)
target_include_directories(rttr_fields PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(rttr_fields PUBLIC RTTR::Core Boost::headers)

byname_benchmark(reflection_bench byname::reflection rttr_fields benchmark::benchmark_main)
target_include_directories(reflection_bench PRIVATE "${PROJECT_SOURCE_DIR}/server/examples")
