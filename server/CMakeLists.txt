byname_library(server)
target_link_libraries(byname_server
  PUBLIC byname::dispatch
  PRIVATE byname::schema fmt::fmt spdlog::spdlog ZLIB::ZLIB OpenSSL::SSL
          PkgConfig::byname_nghttp2 PkgConfig::byname_prometheus)
target_compile_definitions(byname_server PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")

include(explorer/embed.cmake)
byname_embed_explorer("${CMAKE_CURRENT_BINARY_DIR}/embedded/explorer_files.inc")
target_include_directories(byname_server PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")

if(BYNAME_GRPC)
  add_subdirectory(grpc_host)
endif()
