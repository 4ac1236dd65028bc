# Writes the TypeScript client's modules as one C++ string literal, without the lines by which they
# import from and export to each other. It runs whenever CMake configures.
function(byname_embed_typescript output)
  set(joined "")
  foreach(name errors values transport objects client)
    set(path "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.ts")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    string(REGEX REPLACE "\n+(import |export {)[^\n]*" "" text "${text}")
    string(APPEND joined "\n${text}")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "R\"embedded(@joined@)embedded\"\n" @ONLY)
endfunction()
