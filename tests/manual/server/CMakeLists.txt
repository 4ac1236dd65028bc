# The examples of the pages that a server's author reads.
find_package(absl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

byname_test(manual_server_test manual_examples byname::testing byname::grpc_host byname::grpc_channel
            interop_stubs absl::flat_hash_map Eigen3::Eigen)
target_include_directories(manual_server_test PRIVATE "${PROJECT_SOURCE_DIR}")

byname_test_server(manual_numbers numbers.cpp)
target_include_directories(manual_numbers PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(manual_numbers PRIVATE manual_examples fmt::fmt)

byname_pytest(manual_programs_test test_programs.py)
