byname_library(reflection)
target_link_libraries(byname_reflection PUBLIC Boost::headers PRIVATE fmt::fmt)
byname_compile_alone(src/type.cpp src/value.cpp)
