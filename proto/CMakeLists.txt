byname_library(proto)
target_link_libraries(byname_proto
  PUBLIC byname::reflection
  PRIVATE fmt::fmt OpenSSL::Crypto protobuf::libprotobuf simdjson::simdjson)
# GCC 12 moves the protobuf codec's pointer pairs through memory into vector registers, and stalls.
# It also guesses that any list is a vector<bool>, and then warns of reads past a bool.
target_compile_options(byname_proto PRIVATE -fno-tree-slp-vectorize -Wno-array-bounds)
install(DIRECTORY byname DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
