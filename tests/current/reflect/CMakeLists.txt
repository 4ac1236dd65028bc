# Xapian is Debian's own build. The compiler has its own C library, so Debian's headers come last,
# and the library is given as a flag, which keeps Debian's folder out of the program's search path.
find_library(BYNAME_XAPIAN xapian PATHS /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu REQUIRED)

# Debian 12's CMake knows this standard, but not GCC's flag for it.
set(CMAKE_CXX26_STANDARD_COMPILE_OPTION -std=c++26)
set(CMAKE_CXX_STANDARD 26)

byname_test(reflect_test manual_examples byname::testing "-Wl,${BYNAME_XAPIAN}")
target_compile_options(reflect_test PRIVATE -freflection "SHELL:-idirafter /usr/include")
target_link_options(reflect_test PRIVATE LINKER:--allow-shlib-undefined)

byname_pytest(reflect_mistakes_test mistakes_test.py)
