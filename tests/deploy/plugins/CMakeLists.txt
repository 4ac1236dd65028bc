set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set(CMAKE_SHARED_MODULE_PREFIX "")
add_compile_options(-O0)

# The example's plug-in as its author might rebuild it. Its symbols are not hidden, as those of the
# example's own build are.
set(example "${PROJECT_SOURCE_DIR}/examples/plugins/pricing.cpp")
add_library(pricing_plain MODULE "${example}")
add_library(pricing_discount MODULE "${example}")
target_compile_definitions(pricing_discount PRIVATE WITH_DISCOUNT)
foreach(plugin pricing_plain pricing_discount)
  target_link_libraries(${plugin} PRIVATE byname_shared)
endforeach()

# With the archives, and so with a byname of its own.
add_library(pricing_own_copy MODULE $<TARGET_OBJECTS:pricing_plain>)
target_link_libraries(pricing_own_copy PRIVATE byname_dispatch)
target_link_options(pricing_own_copy PRIVATE LINKER:--exclude-libs,ALL)

byname_pytest(plugins_test plugins_test.py)
