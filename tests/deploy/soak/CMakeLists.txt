byname_test_server(soak_server soak_server.cpp)
target_link_libraries(soak_server PRIVATE objects_services)

add_executable(soak_client soak_client.cpp)
target_compile_options(soak_client PRIVATE -O0)
target_link_libraries(soak_client PRIVATE byname::client)

byname_pytest(soak_test .)
# The soaks have seven rounds in all, each of that many seconds.
if("$ENV{BYNAME_SOAK_SECONDS}" MATCHES "^[0-9]+")
  math(EXPR timeout "600 + 7 * ${CMAKE_MATCH_0}")
  set_tests_properties(soak_test PROPERTIES TIMEOUT ${timeout})
endif()
