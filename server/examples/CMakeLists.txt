add_executable(byname-demo demo.cpp calculator.cpp store.cpp contacts.cpp)
target_link_libraries(byname-demo PRIVATE byname::server)
install(TARGETS byname-demo)
