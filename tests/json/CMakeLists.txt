byname_test(json_test byname::proto)
