byname_pytest(jsonrpc_test .)
