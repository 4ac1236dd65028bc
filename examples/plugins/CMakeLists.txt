# A project of your own links byname::server, from a byname built with BUILD_SHARED_LIBS=ON.
# byname_shared is that same library, which byname's own build has either way.

add_executable(byname-plugin-host host.cpp)
target_link_libraries(byname-plugin-host PRIVATE byname_shared ${CMAKE_DL_LIBS})

add_library(pricing MODULE pricing.cpp)
target_link_libraries(pricing PRIVATE byname_shared)
set_target_properties(pricing PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
