find_package(nlohmann_json REQUIRED)
byname_benchmark(features_echo byname::server byname::client nlohmann_json::nlohmann_json)
