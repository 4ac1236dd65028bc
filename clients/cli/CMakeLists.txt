find_package(CLI11 REQUIRED)

# All of the command but its parsing of flags, so that tests can reach it.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(byname_commands STATIC ${sources})
set_target_properties(byname_commands PROPERTIES UNITY_BUILD ON)
target_include_directories(byname_commands PUBLIC src)
target_link_libraries(byname_commands PUBLIC byname::client fmt::fmt PRIVATE protobuf::libprotobuf)

include(../typescript/embed.cmake)
byname_embed_typescript("${CMAKE_CURRENT_BINARY_DIR}/embedded/typescript_runtime.inc")
target_include_directories(byname_commands PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")

add_executable(byname_command main.cpp)
set_target_properties(byname_command PROPERTIES OUTPUT_NAME byname)
target_compile_definitions(byname_command PRIVATE BYNAME_VERSION="${PROJECT_VERSION}")
target_link_libraries(byname_command PRIVATE byname_commands CLI11::CLI11)
# Parsing flags needs no speed, and optimising CLI11 takes most of this folder's build time.
target_compile_options(byname_command PRIVATE -O0)

install(TARGETS byname_command)
install(FILES byname.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME byname)
