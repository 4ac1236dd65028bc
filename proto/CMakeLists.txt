byname_library(proto)
target_link_libraries(byname_proto
  PUBLIC byname::reflection
  PRIVATE fmt::fmt OpenSSL::Crypto protobuf::libprotobuf simdjson::simdjson)
# GCC 12 moves the protobuf codec's pointer pairs through memory into vector registers, and stalls.
target_compile_options(byname_proto PRIVATE -fno-tree-slp-vectorize)
install(DIRECTORY byname DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
