python_test_depends = [python_native, weft_gir]

# Each is test_<name>.py; the value is whether it needs a display.
python_tests = {
  'calls': true,
  'flow': false,
  'futures': false,
  'loop': false,
  'memory': false,
  'programs': false,
  'sync': false,
}
if gtk_dep.found()
  python_tests += {'gtk': true}
endif

foreach name, display: python_tests
  test('python-' + name, in_session,
    args: [display ? ['--display'] : [], python.full_path(), files('test_' + name + '.py')],
    depends: python_test_depends,
    suite: 'python', env: script_env, protocol: 'tap', timeout: 300,
  )
endforeach

# Debian has CPython's tests in libpython3.11-testsuite; conda-forge does not ship them.
if run_command(python, '-B', '-c', 'import test.test_asyncio', check: false).returncode() == 0
  foreach module: [
    'buffered_proto', 'context', 'events', 'futures2', 'locks', 'queues', 'sendfile', 'server',
    'sock_lowlevel', 'streams', 'subprocess', 'taskgroups', 'timeouts', 'waitfor',
  ]
    test('cpython-' + module, in_session,
      args: [python.full_path(), files('test_cpython.py'), module],
      depends: python_test_depends,
      suite: 'python', env: script_env, protocol: 'tap', timeout: 300,
    )
  endforeach
endif

foreach name: ['run-forever', 'run-until-complete']
  test('python-' + name, in_session,
    args: [
      expect_output.full_path(), 'Future is done!',
      python.full_path(), meson.project_source_root() / 'examples' / name + '.py',
    ],
    depends: python_test_depends,
    suite: ['python', 'examples'], env: script_env,
  )
endforeach

# These do not go through in_session, so nothing would preload a sanitizer.
python_benchmarks = ['python-loop', 'python-weft'] + (gtk_dep.found() ? ['python-frames'] : [])
foreach name: get_option('b_sanitize') == 'none' ? python_benchmarks : []
  test('bench-' + name, python,
    args: meson.project_source_root() / 'tests' / 'benchmarks' / 'bench-' + name + '.py',
    depends: python_test_depends,
    suite: 'benchmarks', env: script_env,
  )
endforeach
