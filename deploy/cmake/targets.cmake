# How every byname target is declared.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# GCC takes a source that is compiled in a group for a header, and warns of its private types.
add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Makes byname::<name> from the current folder's src/ and include/, and installs it.
function(byname_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(byname_${name} STATIC ${sources})
  add_library(byname::${name} ALIAS byname_${name})
  # Sources are compiled in groups, which share the cost of their headers.
  set_target_properties(byname_${name} PROPERTIES
                        EXPORT_NAME ${name} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  target_compile_features(byname_${name} PUBLIC cxx_std_20)
  target_include_directories(byname_${name}
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
    PRIVATE src)
  install(TARGETS byname_${name} EXPORT byname-targets)
  install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

# For sources whose speed depends on inlining, of which GCC does less in a large group.
function(byname_compile_alone)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
