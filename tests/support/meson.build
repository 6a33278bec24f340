tsan_dep = []
if get_option('b_sanitize') == 'thread'
  subdir('tsan')
endif

test_support_dep = declare_dependency(
  link_with: static_library('test-support', 'test-files.c', 'test-support.c', dependencies: weft_dep),
  include_directories: include_directories('.'),
  dependencies: [weft_dep, gio_unix_dep, glib_testing_dep, tsan_dep],
)

if gtk_dep.found()
  subdir('gui')
endif
