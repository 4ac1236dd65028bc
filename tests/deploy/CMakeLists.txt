byname_pytest(deploy . --ignore image --ignore package --ignore soak)
