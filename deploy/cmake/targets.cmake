# How every byname target is declared.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(BUILD_SHARED_LIBS)
  # Installed programs find libbyname.so beside them, under any prefix.
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${libraries}")
endif()
# GCC takes a source that is compiled in a group for a header, and warns of its private types.
add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Those with public headers, or with headers that public ones include.
set(byname_rooms_with_installed_headers
    reflection memory execution dispatch codec schema options server grpc_host client testing)

# Makes a room from the current folder's src/ and include/: byname_<name> to declare what it links,
# and byname::<name> to link it.
function(byname_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(byname_${name} STATIC ${sources})
  # Sources are compiled in groups, which share the cost of their headers.
  set_target_properties(byname_${name} PROPERTIES
                        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16 POSITION_INDEPENDENT_CODE ON)
  # Without it, GCC inlines no exported function into position-independent code.
  target_compile_options(byname_${name} PRIVATE -fno-semantic-interposition)
  target_compile_features(byname_${name} PUBLIC cxx_std_20)
  target_include_directories(byname_${name}
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
    PRIVATE src)
  set_property(GLOBAL APPEND PROPERTY byname_rooms ${name})
  if(name IN_LIST byname_rooms_with_installed_headers)
    install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  endif()
endfunction()

# For sources whose speed depends on inlining, of which GCC does less in a large group.
# OPTIONS are flags that only they need. The unoptimised build for current tools keeps its groups.
function(byname_compile_alone)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" OPTIONS)
  if(NOT BYNAME_CURRENT)
    set_source_files_properties(${arg_UNPARSED_ARGUMENTS} PROPERTIES
                                SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${arg_OPTIONS}")
  endif()
endfunction()
