byname_test(grpc_stubs_test interop_service interop_stubs byname::grpc_host)
byname_pytest(grpc_protocol_asio . -k "not grpc_host")
