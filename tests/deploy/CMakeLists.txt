byname_pytest(deploy . --ignore image --ignore package --ignore plugins --ignore soak)
