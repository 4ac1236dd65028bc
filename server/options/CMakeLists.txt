byname_library(options)
target_link_libraries(byname_options PUBLIC byname::reflection PRIVATE byname::execution)
target_compile_definitions(byname_options PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")
