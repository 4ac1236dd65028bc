byname_library(services)
target_link_libraries(byname_services
  PUBLIC byname::call byname::schema
  PRIVATE byname::mcp fmt::fmt PkgConfig::byname_prometheus)
target_compile_definitions(byname_services PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")
