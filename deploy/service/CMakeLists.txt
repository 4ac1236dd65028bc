cmake_minimum_required(VERSION 3.25)
project(greeter LANGUAGES C CXX)

find_package(byname REQUIRED)
add_executable(greeter greeter.cpp)
target_link_libraries(greeter PRIVATE byname::server)
