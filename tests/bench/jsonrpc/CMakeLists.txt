byname_benchmark(beast_server Boost::headers Threads::Threads)
