set(grpc_proto /usr/share/grpc-proto)
set(interop_protos grpc/testing/empty.proto grpc/testing/messages.proto grpc/testing/test.proto)

byname_test_server(fixture_server servers/fixture_server.cpp)
add_library(objects_services STATIC servers/objects/services.cpp)
target_compile_options(objects_services PRIVATE -O0)
target_link_libraries(objects_services PUBLIC byname::server)
byname_test_server(objects_server servers/objects/main.cpp)
target_link_libraries(objects_server PRIVATE objects_services)
byname_test_server(operations_server servers/operations_server.cpp servers/process_service.cpp)

byname_test_server(hooks_server servers/hooks_server.cpp)
target_link_libraries(hooks_server PRIVATE byname::grpc_host)

add_library(interop_service STATIC servers/grpc_fixture/test_service.cpp)
target_link_libraries(interop_service PUBLIC byname::server)
byname_stubs(interop_stubs "${grpc_proto}" ${interop_protos})
foreach(target interop_service interop_stubs)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

set(parts main.cpp calls.cpp features.cpp live_changes.cpp load.cpp marks.cpp streams.cpp values.cpp)
list(TRANSFORM parts PREPEND servers/grpc_fixture/)
byname_test_server(grpc_fixture ${parts})
target_link_libraries(grpc_fixture PRIVATE interop_service objects_services byname::grpc_host)

find_program(BYNAME_GRPC_PYTHON_PLUGIN grpc_python_plugin REQUIRED)
set(dispatcher_proto "${PROJECT_SOURCE_DIR}/proto/byname/v1/dispatcher.proto")
add_custom_command(OUTPUT byname/v1/dispatcher_pb2.py DEPENDS "${dispatcher_proto}"
  COMMAND protobuf::protoc -I "${grpc_proto}" -I "${PROJECT_SOURCE_DIR}/proto"
          --python_out . --grpc_out . "--plugin=protoc-gen-grpc=${BYNAME_GRPC_PYTHON_PLUGIN}"
          ${interop_protos} grpc/health/v1/health.proto grpc/reflection/v1/reflection.proto
          grpc/reflection/v1alpha/reflection.proto "${dispatcher_proto}")
add_custom_target(grpc_python_stubs DEPENDS byname/v1/dispatcher_pb2.py)
add_dependencies(grpc_fixture grpc_python_stubs)
