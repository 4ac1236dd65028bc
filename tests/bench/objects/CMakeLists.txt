byname_benchmark(objects_work_server byname::server)
byname_benchmark(objects_load byname::client)
