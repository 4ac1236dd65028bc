# Part of the product, so it is built and installed whether or not byname's own tests are.
byname_library(testing)
target_link_libraries(byname_testing PUBLIC byname::server byname::client)
