# Writes the page's files as C++ string literals, for src/page.cpp. It runs whenever CMake
# configures, which a change to any of them brings about.
function(byname_embed_explorer output)
  set(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${root}"
       "${root}/*.html" "${root}/*.css" "${root}/*.js" "${root}/*.svg")
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${name}")
    file(READ "${root}/${name}" text)
    string(APPEND entries "PageFile{\"${name}\"sv, R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "@entries@" @ONLY)
endfunction()
