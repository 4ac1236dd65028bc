add_executable(stock_client load/stock_client.cpp)
target_compile_options(stock_client PRIVATE -O0)
target_link_libraries(stock_client PRIVATE PkgConfig::byname_grpcpp)

byname_pytest(every_transport . --ignore limits --ignore load --ignore hooks --ignore objects)
byname_pytest(objects objects)
byname_pytest(hooks hooks)
byname_pytest(limits limits)
byname_pytest(load load)
