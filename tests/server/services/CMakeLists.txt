byname_pytest(services . -k "not grpc_host")
