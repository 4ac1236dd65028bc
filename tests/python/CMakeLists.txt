add_executable(fixture_server fixture_server.cpp)
target_compile_options(fixture_server PRIVATE -O0)
target_link_libraries(fixture_server PRIVATE byname::server)

byname_pytest(python_client_test .)
