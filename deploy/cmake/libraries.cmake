# Says what byname::<room> means, once every room is declared: the room's own archive or, with
# BUILD_SHARED_LIBS, the one shared library that holds them all.

get_property(rooms GLOBAL PROPERTY byname_rooms)

# It is linked from the archives' objects, so a static build can have it too for the price of a link.
add_library(byname_shared SHARED)
set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
set_target_properties(byname_shared PROPERTIES
                      OUTPUT_NAME byname EXPORT_NAME shared LINK_DEPENDS "${exports}"
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      EXCLUDE_FROM_ALL $<NOT:$<BOOL:${BUILD_SHARED_LIBS}>>)
target_link_options(byname_shared PRIVATE "LINKER:--version-script=${exports}" LINKER:--as-needed)
target_link_libraries(byname_shared PUBLIC Boost::headers Threads::Threads)
target_compile_features(byname_shared PUBLIC cxx_std_20)
foreach(room IN LISTS rooms)
  target_sources(byname_shared PRIVATE $<TARGET_OBJECTS:byname_${room}>)
  # For what the room links; nothing is left to take from the archive itself.
  target_link_libraries(byname_shared PRIVATE byname_${room})
  get_target_property(folders byname_${room} INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(byname_shared INTERFACE ${folders})
endforeach()

# Makes an interface library that brings what the room would, but with its code from libbyname.so.
function(byname_front_for room front)
  add_library(${front} INTERFACE)
  target_link_libraries(${front} INTERFACE byname_shared)
  get_target_property(links byname_${room} INTERFACE_LINK_LIBRARIES)
  if(links)
    list(FILTER links EXCLUDE REGEX "^::@")
    target_link_libraries(${front} INTERFACE ${links})
  endif()
  # The rooms are inside that library, so they go on linking each other's archives.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    get_target_property(links byname_${room} ${property})
    if(links)
      list(TRANSFORM links REPLACE "byname::" "byname_")
      set_property(TARGET byname_${room} PROPERTY ${property} ${links})
    endif()
  endforeach()
endfunction()

foreach(room IN LISTS rooms)
  set(target byname_${room})
  if(BUILD_SHARED_LIBS)
    set(target byname_${room}_front)
    byname_front_for(${room} ${target})
  endif()
  add_library(byname::${room} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${room})
  install(TARGETS ${target} EXPORT byname-targets)
endforeach()
if(BUILD_SHARED_LIBS)
  install(TARGETS byname_shared EXPORT byname-targets)
endif()
