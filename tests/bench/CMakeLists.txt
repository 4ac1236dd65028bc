find_package(benchmark REQUIRED)
find_package(RTTR REQUIRED CONFIG PATHS /usr/share/rttr/cmake)

# `./dev bench` builds this; the default build leaves it out.
add_custom_target(benchmarks)

# A program for a benchmark suite, from <name>.cpp in the current folder.
function(byname_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

# RTTR's side of a benchmark, from <name>.cpp. Clang cannot compile RTTR's headers as C++20.
function(byname_rttr_part name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PUBLIC RTTR::Core Boost::headers)
endfunction()

# The generated code of the peers that carry the structs of workloads.hpp.
byname_stubs(workloads_stubs "${CMAKE_CURRENT_SOURCE_DIR}" workloads.proto)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH suite)
  add_subdirectory("${suite}")
endforeach()
