# Each <name>_fuzzer.cpp is a libFuzzer program. Only the fuzz preset can link one, so the default
# build leaves them out: run `./dev fuzz <name>`.
function(byname_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

byname_fuzzer(protobuf byname::schema protobuf::libprotobuf)
byname_fuzzer(json byname::schema Boost::headers)
byname_fuzzer(envelope byname::schema Boost::headers)
foreach(protocol grpc connect mcp)
  byname_fuzzer(${protocol} byname::server byname::services byname::${protocol})
endforeach()
byname_fuzzer(ring byname::net)
