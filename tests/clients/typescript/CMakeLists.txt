# The servers and the browser are those of the explorer's tests.
if(BYNAME_GRPC)
  add_test(NAME typescript COMMAND node typescript_test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(typescript PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "BYNAME_BUILD=${PROJECT_BINARY_DIR};BYNAME_CHROMIUM=${BYNAME_CHROMIUM}")
endif()
