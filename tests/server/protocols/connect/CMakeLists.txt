byname_pytest(connect_test .)
