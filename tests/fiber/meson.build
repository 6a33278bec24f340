c_tests += ['fiber/overflow', 'fiber/stack']

subdir('gdb')
subdir('switch')
subdir('interpreters')
