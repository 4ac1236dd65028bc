byname_test(json_test byname::schema)
