byname_pytest(every_transport .)
