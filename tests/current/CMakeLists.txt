# Tests that need a newer compiler or newer libraries than Debian 12 has. byname itself is built
# again for them, still as C++20, and as cheaply as it can be: each room is one translation unit,
# and the headers that all of them read are compiled once.

get_property(rooms GLOBAL PROPERTY byname_rooms)
list(TRANSFORM rooms PREPEND byname_)
set_target_properties(${rooms} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(shared_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(shared_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(shared_headers PRIVATE "${PROJECT_SOURCE_DIR}/reflection/include")
target_link_libraries(shared_headers PRIVATE Boost::headers fmt::fmt)
target_precompile_headers(shared_headers PRIVATE
  <algorithm> <condition_variable> <filesystem> <thread> <fmt/ranges.h> <byname/reflection.hpp>)
foreach(room IN LISTS rooms)
  target_precompile_headers(${room} REUSE_FROM shared_headers)
  target_link_libraries(${room} PRIVATE fmt::fmt)
endforeach()

add_subdirectory(reflect)
add_subdirectory(tracing)
