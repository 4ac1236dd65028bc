add_executable(stock_client stock_client.cpp)
target_compile_options(stock_client PRIVATE -O0)
target_link_libraries(stock_client PRIVATE PkgConfig::byname_grpcpp)

byname_pytest(load .)
