cmake_minimum_required(VERSION 3.25)
project(byname VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Serves plain C++ objects over gRPC and JSON-RPC")

option(BYNAME_EXAMPLES "Build byname-demo and the other examples" ${PROJECT_IS_TOP_LEVEL})
option(BYNAME_GRPC "Build GrpcHost and byname::grpc_channel, which need grpc++, and the command" ON)
option(BYNAME_TESTS "Build the tests and benchmarks" OFF)

include(GNUInstallDirs)
include(deploy/cmake/byname-dependencies.cmake)
include(deploy/cmake/targets.cmake)

add_subdirectory(reflection)
add_subdirectory(dispatch)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(clients)
add_subdirectory(tests/kit)
include(deploy/cmake/libraries.cmake)

if(BYNAME_EXAMPLES)
  add_subdirectory(examples)
endif()

if(BYNAME_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(deploy/cmake/package.cmake)
