byname_test(grpc_host_test interop_service interop_stubs byname::grpc_host)

# GrpcHost must pass the same tests as byname's own server.
byname_pytest(grpc_protocol_host ../protocols/grpc ../services -k grpc_host)
