find_package(Boost REQUIRED CONFIG COMPONENTS json)
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(arrays_service STATIC arrays_service.cpp)
target_compile_options(arrays_service PRIVATE -O0)
target_link_libraries(arrays_service PUBLIC byname::server Eigen3::Eigen PRIVATE Boost::json)

byname_test_server(arrays_server arrays_server.cpp)
target_link_libraries(arrays_server PRIVATE arrays_service)
add_dependencies(arrays_server grpc_python_stubs)
byname_test(arrays_test arrays_service byname::client)
byname_pytest(arrays_protocols_test .)
