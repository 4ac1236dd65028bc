byname_pytest(python_client_test .)
set_tests_properties(python_client_test PROPERTIES COST 120)
