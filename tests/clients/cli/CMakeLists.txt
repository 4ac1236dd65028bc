if(BYNAME_GRPC)
  byname_test(cli_test byname_commands)

  byname_test_server(cli_test_server cli_test_server.cpp)
  byname_test_server(awkward_names_server awkward_names_server.cpp)
  byname_pytest(cli .)
endif()
