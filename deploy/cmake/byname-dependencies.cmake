# What byname links. Both its own build and its installed package read this file.

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
# Newer Protobuf ships a package that brings Abseil with it; Debian 12's has only CMake's module.
find_package(Protobuf QUIET CONFIG)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(byname_nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)
pkg_check_modules(byname_prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
if(BYNAME_GRPC)
  pkg_check_modules(byname_grpcpp REQUIRED IMPORTED_TARGET grpc++)
endif()
