byname_benchmark(shapes_echo byname::server byname::client)
