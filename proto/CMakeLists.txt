add_subdirectory(codec)
add_subdirectory(schema)
install(DIRECTORY byname DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
