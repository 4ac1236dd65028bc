byname_pytest(package_test package_test.py)
set_property(TEST package_test APPEND PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}"
             "BYNAME_CXX_FLAGS=${CMAKE_CXX_FLAGS_RELEASE}")
# It builds byname once more, so it is the longest, and starts first.
set_tests_properties(package_test PROPERTIES COST 200 TIMEOUT 1800)
