byname_library(schema)
target_link_libraries(byname_schema
  PUBLIC byname::codec
  PRIVATE fmt::fmt protobuf::libprotobuf simdjson::simdjson)
