# Only `./dev bench` installs Cap'n Proto.
find_package(CapnProto QUIET)
if(CapnProto_FOUND)
  capnp_generate_cpp(capnp_sources capnp_headers work.capnp)
  byname_benchmark(capnp_peer CapnProto::capnp-rpc)
  # Clang cannot compile Cap'n Proto 0.9's headers as C++20, so clang-tidy is not shown this.
  set_target_properties(capnp_peer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_sources(capnp_peer PRIVATE ${capnp_sources} ${capnp_headers})
  target_include_directories(capnp_peer SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endif()
