byname_test(reflection_test byname::reflection)
target_include_directories(reflection_test PRIVATE "${PROJECT_SOURCE_DIR}/examples")

byname_pytest(compile_fail_test compile_fail_test.py)
add_subdirectory(arrays)
