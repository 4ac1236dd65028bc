if(BYNAME_GRPC)
  byname_test(cli_test byname_commands)

  add_executable(cli_test_server cli_test_server.cpp)
  target_compile_options(cli_test_server PRIVATE -O0)
  target_link_libraries(cli_test_server PRIVATE byname::server)
  byname_pytest(cli .)
endif()
