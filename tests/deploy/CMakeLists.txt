byname_pytest(deploy . --ignore image --ignore package --ignore plugins --ignore soak --ignore formats)
byname_pytest(formats formats)

add_executable(objects_user objects_user.cpp)
target_compile_options(objects_user PRIVATE -O0)
target_link_libraries(objects_user PRIVATE byname::client)
