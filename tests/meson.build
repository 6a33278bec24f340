test_env = environment({
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'GSETTINGS_BACKEND': 'memory',
  'LC_ALL': 'C.UTF-8',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  # The leak checker misreads the thread-local storage of modules that GIO loads, and crashes.
  'ASAN_OPTIONS': 'detect_leaks=1:allocator_may_return_null=1:intercept_tls_get_addr=0',
  # GLib guards its own memory with locks that the sanitizer cannot see.
  'TSAN_OPTIONS': 'halt_on_error=1:ignore_noninstrumented_modules=1:allocator_may_return_null=1',
})

# Runs a program with a private session bus and, after '--display', a private X server.
in_session = find_program('support/in-session')
expect_output = find_program('support/expect-output')

# For Python and GJS programs, which are run through in_session.
script_env = test_env
foreach variable, folders: uninstalled_paths
  script_env.prepend(variable, folders)
endforeach
script_env.set('PYTHONDONTWRITEBYTECODE', '1')
if get_option('b_sanitize').contains('address')
  asan_runtime = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true)
  script_env.set('WEFT_TEST_PRELOAD', asan_runtime.stdout().strip())
  # Neither interpreter frees its memory at exit.
  script_env.set('ASAN_OPTIONS', 'detect_leaks=0')
endif

subdir('support')

# A folder lists its plain GLib test programs here: 'core/future' is core/test-future.c.
c_tests = []
bus_tests = [] # those of them that need a session bus
foreach folder: weft_layers
  subdir(folder)
endforeach

foreach name: c_tests
  parts = name.split('/')
  program = executable('test-' + '-'.join(parts), parts[0] / 'test-' + parts[1] + '.c',
    dependencies: test_support_dep,
  )
  test(parts[1], name in bus_tests ? in_session : program,
    args: name in bus_tests ? [program] : [],
    suite: parts[0], env: test_env, protocol: 'tap', timeout: 120,
  )
endforeach

if gtk_dep.found()
  subdir('gtk')
endif
if build_gir
  subdir('bindings')
  subdir('apps')
endif
subdir('fuzz')
subdir('soak')
subdir('project')
subdir('benchmarks')
