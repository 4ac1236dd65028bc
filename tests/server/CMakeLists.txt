byname_test(server_test byname::server byname::services)
