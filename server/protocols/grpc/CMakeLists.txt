byname_library(grpc)
target_link_libraries(byname_grpc PUBLIC byname::call PRIVATE byname::schema)
