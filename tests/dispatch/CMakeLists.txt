byname_test(dispatch_test byname::dispatch)
