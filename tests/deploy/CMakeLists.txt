byname_pytest(deploy . --ignore image)
