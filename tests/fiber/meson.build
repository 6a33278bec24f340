c_tests += ['fiber/overflow', 'fiber/stack']

subdir('switch')
if build_gir
  subdir('interpreters')
endif
