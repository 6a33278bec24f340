c_tests += 'io/call'
