byname_test(schema_test byname::schema protobuf::libprotobuf)
target_compile_definitions(schema_test PRIVATE
  BYNAME_PROTOC="$<TARGET_FILE:protobuf::protoc>" BYNAME_PROTO_DIR="${PROJECT_SOURCE_DIR}/proto")
