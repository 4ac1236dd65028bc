byname_library(net)
target_link_libraries(byname_net PUBLIC byname::execution PRIVATE fmt::fmt OpenSSL::SSL)
