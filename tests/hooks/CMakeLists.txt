byname_test(hooks_test byname::testing byname::services fmt::fmt)
target_sources(hooks_test PRIVATE "${PROJECT_SOURCE_DIR}/examples/hooks/notes_test.cpp")
target_include_directories(hooks_test PRIVATE "${PROJECT_SOURCE_DIR}")

byname_pytest(notes_example test_notes_example.py)
