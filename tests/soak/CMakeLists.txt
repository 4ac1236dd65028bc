add_executable(soak_server soak_server.cpp)
target_compile_options(soak_server PRIVATE -O0)
target_link_libraries(soak_server PRIVATE byname::server)

byname_pytest(soak_test soak_test.py)
