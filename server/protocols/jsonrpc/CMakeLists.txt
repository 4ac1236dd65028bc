byname_library(jsonrpc)
target_link_libraries(byname_jsonrpc PUBLIC byname::call PRIVATE fmt::fmt)
