byname_pytest(package_test package_test.py)
