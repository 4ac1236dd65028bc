byname_library(http)
target_link_libraries(byname_http
  PUBLIC byname::net byname::codec
  PRIVATE fmt::fmt ZLIB::ZLIB PkgConfig::byname_nghttp2)
