add_library(demo_services OBJECT calculator.cpp store.cpp contacts.cpp arguments.cpp)
target_link_libraries(demo_services PUBLIC byname::server)

add_executable(byname-demo demo.cpp)
target_link_libraries(byname-demo PRIVATE demo_services)
install(TARGETS byname-demo)

# What `byname-demo --grpc-listen` runs. It is apart so that the plain demo never loads grpc++.
if(BYNAME_GRPC)
  add_executable(byname-demo-grpc demo_grpc.cpp)
  target_link_libraries(byname-demo-grpc PRIVATE demo_services byname::grpc_host)
  install(TARGETS byname-demo-grpc)
endif()

# byname-NAME, from NAME_server.cpp, if the library that it serves is installed.
function(byname_library_example name library)
  find_library(BYNAME_${library} ${library})
  if(BYNAME_${library})
    add_executable(byname-${name} ${name}_server.cpp)
    target_link_libraries(byname-${name} PRIVATE byname::server "${BYNAME_${library}}")
  endif()
endfunction()
byname_library_example(leveldb leveldb)
byname_library_example(sqlite sqlite3)
byname_library_example(xapian xapian)

find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_executable(byname-solver solver.cpp)
  target_link_libraries(byname-solver PRIVATE byname::server Eigen3::Eigen)
endif()

add_subdirectory(hooks)
add_subdirectory(plugins)
