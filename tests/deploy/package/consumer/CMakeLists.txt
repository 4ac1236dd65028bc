# A user's project: it finds an installed byname, or fetches one from BYNAME_URL.
cmake_minimum_required(VERSION 3.25)
project(inventory C CXX)

if(BYNAME_URL)
  include(FetchContent)
  FetchContent_Declare(byname GIT_REPOSITORY "${BYNAME_URL}" GIT_TAG "${BYNAME_COMMIT}")
  FetchContent_MakeAvailable(byname)
else()
  find_package(byname REQUIRED)
endif()

add_executable(inventory inventory.cpp)
target_link_libraries(inventory PRIVATE byname::server)
