byname_pytest(connect_test .)
find_program(BYNAME_CHROMIUM chromium REQUIRED)
set_property(TEST connect_test APPEND PROPERTY ENVIRONMENT "BYNAME_CHROMIUM=${BYNAME_CHROMIUM}")
