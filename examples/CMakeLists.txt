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

find_library(BYNAME_LEVELDB leveldb)
if(BYNAME_LEVELDB)
  add_executable(byname-leveldb leveldb_server.cpp)
  target_link_libraries(byname-leveldb PRIVATE byname::server "${BYNAME_LEVELDB}")
endif()

find_library(BYNAME_SQLITE sqlite3)
if(BYNAME_SQLITE)
  add_executable(byname-sqlite sqlite_server.cpp)
  target_link_libraries(byname-sqlite PRIVATE byname::server "${BYNAME_SQLITE}")
endif()

find_library(BYNAME_XAPIAN xapian)
if(BYNAME_XAPIAN)
  add_executable(byname-xapian xapian_server.cpp)
  target_link_libraries(byname-xapian PRIVATE byname::server "${BYNAME_XAPIAN}")
endif()

find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_executable(byname-solver solver.cpp)
  target_link_libraries(byname-solver PRIVATE byname::server Eigen3::Eigen)
endif()

add_subdirectory(hooks)
add_subdirectory(plugins)
