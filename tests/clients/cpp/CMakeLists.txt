if(BYNAME_GRPC)
  byname_test(client_test byname::grpc_channel byname::grpc_host ${CMAKE_DL_LIBS})
  add_test(NAME client_test_over_grpc_channel
           COMMAND client_test --gtest_brief=1 --gtest_filter=-OwnTransport.*:SharedMemory.*:Hosted.*)
  set_tests_properties(client_test_over_grpc_channel PROPERTIES
                       TIMEOUT 300 ENVIRONMENT BYNAME_TEST_GRPC_CHANNEL=1)
endif()
