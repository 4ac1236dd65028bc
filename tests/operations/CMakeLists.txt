add_executable(operations_server operations_server.cpp process_service.cpp)
set_target_properties(operations_server PROPERTIES UNITY_BUILD ON)
target_compile_options(operations_server PRIVATE -O0)
target_link_libraries(operations_server PRIVATE byname::server)

byname_pytest(operations .)
