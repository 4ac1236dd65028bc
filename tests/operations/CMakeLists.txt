add_executable(operations_server operations_server.cpp)
target_compile_options(operations_server PRIVATE -O0)
target_link_libraries(operations_server PRIVATE byname::server)

byname_pytest(operations .)
