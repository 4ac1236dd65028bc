byname_test_server(soak_server soak_server.cpp)
byname_pytest(soak_test soak_test.py)
