find_package(CLI11 REQUIRED)

# All of the command but its parsing of flags, so that tests can reach it.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(byname_commands STATIC ${sources})
set_target_properties(byname_commands PROPERTIES UNITY_BUILD ON)
target_include_directories(byname_commands PUBLIC src)
target_link_libraries(byname_commands PUBLIC byname::client fmt::fmt PRIVATE protobuf::libprotobuf)

add_executable(byname_command main.cpp)
set_target_properties(byname_command PROPERTIES OUTPUT_NAME byname)
target_compile_definitions(byname_command PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")
if(BYNAME_STATIC_COMMAND)
  # Loading gRPC's fifty shared libraries takes most of a short call's time. With their archives
  # first on the line, those go unused.
  set(archives ${byname_grpcpp_STATIC_LIBRARIES} protobuf)
  list(FILTER archives INCLUDE REGEX "^(grpc|gpr|absl|upb|address_sorting|re2|protobuf)")
  list(TRANSFORM archives REPLACE ".+" "-l:lib\\0.a")
  target_link_options(byname_command PRIVATE LINKER:--as-needed)
  target_link_libraries(byname_command PRIVATE byname_commands byname::client byname::schema
                        -Wl,--start-group ${archives} -Wl,--end-group cares OpenSSL::SSL ZLIB::ZLIB)
endif()
target_link_libraries(byname_command PRIVATE byname_commands CLI11::CLI11)
# Parsing flags needs no speed, and optimising CLI11 takes most of this folder's build time.
target_compile_options(byname_command PRIVATE -O0)

install(TARGETS byname_command)
install(FILES byname.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME byname)
