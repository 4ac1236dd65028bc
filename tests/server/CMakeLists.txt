byname_test(server_test byname::server byname::schema)
target_include_directories(server_test PRIVATE "${PROJECT_SOURCE_DIR}/server/src")
