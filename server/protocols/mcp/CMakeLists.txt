byname_library(mcp)
target_link_libraries(byname_mcp PUBLIC byname::jsonrpc byname::schema PRIVATE fmt::fmt)
target_compile_definitions(byname_mcp PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")
