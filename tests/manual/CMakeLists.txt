# The manual's examples, compiled and run from the pages' own text.
add_subdirectory(clients)
byname_pytest(manual_links test_links.py)
add_subdirectory(server)
byname_pytest(manual_coverage_test test_coverage.py)
