# The test runs commands that the page writes, through each client.
if(BYNAME_GRPC)
  byname_test_server(explorer_server explorer_server.cpp)

  # What the compiler needs for a program that the test copies.
  file(GENERATE OUTPUT client.flags CONTENT "${CMAKE_CXX_FLAGS_RELEASE} -O0 -std=c++20
    '-I$<JOIN:$<TARGET_PROPERTY:byname_client,INTERFACE_INCLUDE_DIRECTORIES>,' '-I>'
    '$<TARGET_FILE:byname_client>' '$<TARGET_FILE:byname_http>' '$<TARGET_FILE:byname_net>'
    '$<TARGET_FILE:byname_schema>' '$<TARGET_FILE:byname_codec>'
    '$<TARGET_FILE:byname_execution>' '$<TARGET_FILE:byname_memory>'
    '$<TARGET_FILE:byname_reflection>'
    ${CMAKE_EXE_LINKER_FLAGS} -lfmt -lssl -lcrypto -lprotobuf -lsimdjson -lspdlog -lnghttp2 -lz\n")

  add_test(NAME explorer COMMAND node explorer_test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  find_program(BYNAME_CHROMIUM chromium REQUIRED)
  set(environment "BYNAME_BUILD=${PROJECT_BINARY_DIR}" "BYNAME_CHROMIUM=${BYNAME_CHROMIUM}"
                  "BYNAME_PYTHON=${BYNAME_PYTHON}" "BYNAME_CXX=${CMAKE_CXX_COMPILER}")
  set_tests_properties(explorer PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endif()
