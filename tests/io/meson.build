c_tests += ['io/call', 'io/command', 'io/file', 'io/teardown', 'io/walk']

io_test_inputs = []
openssl = find_program('openssl', required: false)
if openssl.found()
  io_test_inputs += custom_target('test-certificate',
    output: ['certificate.pem', 'key.pem'],
    command: [
      openssl, 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes',
      '-days', '3650', '-subj', '/CN=localhost',
      '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1',
      '-out', '@OUTPUT0@', '-keyout', '@OUTPUT1@',
    ],
  )
endif

io_support = static_library('io-support', 'io-support.c',
  c_args: [
    '-DCERTIFICATE="@0@"'.format(meson.current_build_dir() / 'certificate.pem'),
    '-DKEY="@0@"'.format(meson.current_build_dir() / 'key.pem'),
  ],
  dependencies: test_support_dep,
)

# The value is what else a test depends on.
io_tests = {'dbus': [], 'export': [], 'line': [], 'signal': [], 'socket': [], 'stream': [], 'unix': []}
soup_dep = dependency('libsoup-3.0', version: '>= 3.2', required: false, include_type: 'system')
if soup_dep.found()
  io_tests += {'soup': soup_dep}
endif

io_test_env = test_env
# The leak checker misreads the thread-local storage of GIO's TLS module, and crashes.
io_test_env.append('ASAN_OPTIONS', 'intercept_tls_get_addr=0', separator: ':')
if is_variable('echo_server')
  io_tests += {'echo-server': []}
  io_test_inputs += echo_server
  io_test_env.set('ECHO_SERVER', echo_server.full_path())
endif

# Only the slow unwinder gets through GLib's frames to those that the suppressions name.
soup_test_env = io_test_env
soup_test_env.set('LSAN_OPTIONS',
  'fast_unwind_on_malloc=0',
  'malloc_context_size=14',
  'suppressions="@0@"'.format(meson.project_source_root() / 'data' / 'libsoup-lsan.supp'),
)

foreach name, dependencies: io_tests
  program = executable('test-io-' + name, 'test-' + name + '.c',
    link_with: io_support,
    dependencies: [test_support_dep, dependencies],
  )
  test(name, program,
    env: name == 'soup' ? soup_test_env : io_test_env,
    suite: 'io', depends: io_test_inputs, protocol: 'tap', timeout: 120,
  )
endforeach
