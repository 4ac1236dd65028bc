byname_pytest(operations .)
