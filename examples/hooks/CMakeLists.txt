find_path(BYNAME_CPP_JWT jwt/jwt.hpp)
if(BYNAME_CPP_JWT)
  add_library(jwt_callers STATIC jwt_callers.cpp)
  target_include_directories(jwt_callers SYSTEM PRIVATE "${BYNAME_CPP_JWT}")
  target_link_libraries(jwt_callers PUBLIC byname::server PRIVATE OpenSSL::Crypto)
  # A token is verified once a connection, and optimising its JSON library takes long.
  target_compile_options(jwt_callers PRIVATE -O0)

  add_executable(byname-notes main.cpp)
  target_link_libraries(byname-notes PRIVATE jwt_callers spdlog::spdlog)
  target_compile_options(byname-notes PRIVATE -O0)
endif()
