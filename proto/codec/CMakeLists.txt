byname_library(codec)
target_link_libraries(byname_codec
  PUBLIC byname::memory
  PRIVATE fmt::fmt OpenSSL::Crypto protobuf::libprotobuf simdjson::simdjson)
# GCC 12 moves the protobuf codec's pointer pairs through memory into vector registers, and stalls.
file(GLOB protobuf_sources src/protobuf/*.cpp)
byname_compile_alone(${protobuf_sources} OPTIONS -fno-tree-slp-vectorize)
byname_compile_alone(src/json/decoder.cpp src/json/encoder.cpp)
