byname_pytest(deploy . --ignore image --ignore package --ignore plugins --ignore soak --ignore formats)
byname_pytest(formats formats)
