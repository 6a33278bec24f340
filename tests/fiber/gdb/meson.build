# LeakSanitizer cannot run under a debugger.
if find_program('gdb', required: false).found() and get_option('debug') and get_option('b_sanitize') == 'none'
  test('gdb', find_program('python3'),
    args: [
      files('test-gdb.py', meson.project_source_root() / 'data' / 'weft-gdb.py'),
      executable('debuggee', 'debuggee.c', dependencies: weft_dep),
    ],
    suite: 'fiber', env: test_env, protocol: 'tap', timeout: 120,
  )
endif
