byname_pytest(python_client_test .)
