c_tests += ['fiber/overflow', 'fiber/stack']

subdir('gdb')
subdir('switch')
if build_gir
  subdir('interpreters')
endif
