byname_test(protobuf_test byname::schema protobuf::libprotobuf)
