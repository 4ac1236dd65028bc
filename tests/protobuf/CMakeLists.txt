byname_test(protobuf_test byname::schema protobuf::libprotobuf)
target_compile_definitions(protobuf_test PRIVATE
  BYNAME_PROTOC="$<TARGET_FILE:protobuf::protoc>" BYNAME_PROTO_DIR="${PROJECT_SOURCE_DIR}/proto")
