byname_pytest(mcp_test .)
