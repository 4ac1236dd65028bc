add_executable(byname-demo demo.cpp calculator.cpp store.cpp contacts.cpp)
target_link_libraries(byname-demo PRIVATE byname::server)
install(TARGETS byname-demo)

find_library(BYNAME_LEVELDB leveldb)
if(BYNAME_LEVELDB)
  add_executable(byname-leveldb leveldb_server.cpp)
  target_link_libraries(byname-leveldb PRIVATE byname::server "${BYNAME_LEVELDB}")
endif()
