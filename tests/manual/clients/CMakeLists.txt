# The examples of the pages for callers and operators, against the programs in examples/.
if(BYNAME_GRPC)
  byname_test_server(manual_cpp_examples cpp_examples.cpp)
  target_link_libraries(manual_cpp_examples PRIVATE manual_examples byname::testing
                        byname::grpc_channel GTest::gmock GTest::gtest_main)
  byname_pytest(manual_clients . -k "not grpcurl")
endif()
byname_pytest(manual_grpcurl . -k grpcurl)
