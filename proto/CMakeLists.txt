byname_library(proto)
target_link_libraries(byname_proto
  PUBLIC byname::reflection
  PRIVATE fmt::fmt OpenSSL::Crypto protobuf::libprotobuf simdjson::simdjson)
install(DIRECTORY byname DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
