c_tests += ['flow/generator', 'flow/property', 'flow/ticker']
c_tests += ['flow/chain', 'flow/gather', 'flow/lifetime', 'flow/map', 'flow/retry']
c_tests += ['flow/task-group', 'flow/task-slot']
