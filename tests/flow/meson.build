c_tests += ['flow/generator', 'flow/ticker']
