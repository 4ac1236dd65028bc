byname_pytest(package_test package_test.py)
set_property(TEST package_test APPEND PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}"
             "BYNAME_CXX_FLAGS=${CMAKE_CXX_FLAGS_RELEASE}")
# It is the longest, so it starts first.
set_tests_properties(package_test PROPERTIES COST 200)
