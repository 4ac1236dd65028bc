find_package(Eigen3 REQUIRED NO_MODULE)
byname_benchmark(array_echo byname::server byname::client Eigen3::Eigen)
