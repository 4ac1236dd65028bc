find_package(GTest REQUIRED)
find_program(BYNAME_PYTHON python3 HINTS /usr/bin REQUIRED)
find_program(BYNAME_GRPC_PLUGIN grpc_cpp_plugin REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

# Everything that must exist before the linter can read the sources.
add_custom_target(generated_sources)

# One GoogleTest program from the current folder's *_test.cpp files. They are compiled together and
# unoptimised, which keeps the build quick: so names in them must not clash.
function(byname_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# One ctest entry that runs pytest on files or folders. BYNAME_BUILD tells it where programs are.
function(byname_pytest name)
  add_test(NAME ${name} COMMAND "${BYNAME_PYTHON}" -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "BYNAME_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

# A server that tests start, unoptimised like them.
function(byname_test_server name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE byname::server)
endfunction()

# A library of protoc's messages and grpc++ stubs for .proto files that lie under `root`.
function(byname_stubs name root)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set(sources "")
  foreach(file IN LISTS ARGN)
    string(REGEX REPLACE "\\.proto$" "" stem "${out}/${file}")
    list(APPEND sources "${stem}.pb.cc" "${stem}.grpc.pb.cc")
  endforeach()
  list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE inputs)
  file(MAKE_DIRECTORY "${out}")
  add_custom_command(OUTPUT ${sources} DEPENDS ${inputs}
    COMMAND protobuf::protoc -I "${root}" --cpp_out "${out}" --grpc_out "${out}"
            "--plugin=protoc-gen-grpc=${BYNAME_GRPC_PLUGIN}" ${inputs})
  add_custom_target(${name}_sources DEPENDS ${sources})
  add_dependencies(generated_sources ${name}_sources)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  add_dependencies(${name} ${name}_sources)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -w)
  target_include_directories(${name} SYSTEM PUBLIC "${out}")
  target_link_libraries(${name} PUBLIC PkgConfig::byname_grpcpp protobuf::libprotobuf)
endfunction()

# Lets a test include the manual's C++ examples, as <manual/PAGE/NAME.inc>. They are written out
# when the build is configured, which a change to a page causes.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} manual/extract.py manual/pages.py)
execute_process(COMMAND "${BYNAME_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/manual/extract.py"
                        "${CMAKE_CURRENT_BINARY_DIR}/examples/manual" COMMAND_ERROR_IS_FATAL ANY)
add_library(manual_examples INTERFACE)
target_include_directories(manual_examples INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/examples")

# `./dev test --current` builds only the tests that need a newer compiler or newer libraries.
if(BYNAME_CURRENT)
  add_subdirectory(current)
  return()
endif()

# The folders mirror the product's. What several of them use is in support/.
foreach(folder support
               reflection reflection/foreign_types
               dispatch
               proto/codec/json proto/codec/protobuf proto/schema
               server server/call server/protocols/grpc server/protocols/jsonrpc
               server/protocols/connect server/protocols/mcp server/services
               server/explorer server/grpc_host server/operations
               hooks manual
               clients/cpp clients/cli clients/python clients/typescript
               deploy deploy/package deploy/plugins deploy/soak
               bench fuzz)
  add_subdirectory(${folder})
endforeach()
