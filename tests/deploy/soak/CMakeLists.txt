byname_test_server(soak_server soak_server.cpp)
target_link_libraries(soak_server PRIVATE objects_services)
byname_pytest(soak_test soak_test.py objects_soak_test.py)
