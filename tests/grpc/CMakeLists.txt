set(grpc_proto /usr/share/grpc-proto)
set(interop_protos grpc/testing/empty.proto grpc/testing/messages.proto grpc/testing/test.proto)

add_library(interop_service STATIC fixture/test_service.cpp)
target_link_libraries(interop_service PUBLIC byname::server)

add_executable(grpc_fixture fixture/main.cpp fixture/calls.cpp fixture/features.cpp
               fixture/live_changes.cpp fixture/load.cpp
               fixture/marks.cpp fixture/streams.cpp fixture/values.cpp)
set_target_properties(grpc_fixture PROPERTIES UNITY_BUILD ON)
target_link_libraries(grpc_fixture PRIVATE interop_service byname::grpc_host)

byname_stubs(interop_stubs "${grpc_proto}" ${interop_protos})
foreach(target interop_service grpc_fixture interop_stubs)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

byname_test(grpc_stubs_test interop_service interop_stubs byname::grpc_host)

find_program(BYNAME_GRPC_PYTHON_PLUGIN grpc_python_plugin REQUIRED)
set(dispatcher_proto "${PROJECT_SOURCE_DIR}/proto/byname/v1/dispatcher.proto")
add_custom_command(OUTPUT byname/v1/dispatcher_pb2.py DEPENDS "${dispatcher_proto}"
  COMMAND protobuf::protoc -I "${grpc_proto}" -I "${PROJECT_SOURCE_DIR}/proto"
          --python_out . --grpc_out . "--plugin=protoc-gen-grpc=${BYNAME_GRPC_PYTHON_PLUGIN}"
          ${interop_protos} grpc/health/v1/health.proto grpc/reflection/v1/reflection.proto
          grpc/reflection/v1alpha/reflection.proto "${dispatcher_proto}")
add_custom_target(grpc_python_stubs DEPENDS byname/v1/dispatcher_pb2.py)
add_dependencies(grpc_fixture grpc_python_stubs)

# The same tests against byname's own server and against GrpcHost.
byname_pytest(grpc_protocol_asio . -k "not grpc_host")
byname_pytest(grpc_protocol_host . -k grpc_host)
