find_package(absl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_program(BYNAME_CLANG clang++-19 REQUIRED)

# byname's templates are compiled in the user's program, so the server is built by Clang as well.
add_executable(types_server types_server.cpp)
target_compile_options(types_server PRIVATE -O0)
set(includes "$<TARGET_PROPERTY:types_server,INCLUDE_DIRECTORIES>")
add_custom_command(OUTPUT types_server_clang.o DEPENDS types_server.cpp DEPFILE types_server_clang.d
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${BYNAME_CLANG}" -std=c++20 -fPIE
          "-I$<JOIN:${includes},;-I>" -MD -MF types_server_clang.d
          -c "${CMAKE_CURRENT_SOURCE_DIR}/types_server.cpp" -o types_server_clang.o
  COMMAND_EXPAND_LISTS VERBATIM)
add_executable(types_server_clang types_server_clang.o)
set_target_properties(types_server_clang PROPERTIES LINKER_LANGUAGE CXX)
foreach(server types_server types_server_clang)
  target_link_libraries(${server} PRIVATE byname::server absl::btree absl::flat_hash_map
                        Eigen3::Eigen protobuf::libprotobuf)
endforeach()

byname_pytest(types_test .)
