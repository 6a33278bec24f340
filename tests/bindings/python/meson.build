# Each is test_<name>.py; the value is whether it needs a display.
python_tests = {
  'calls': true,
  'futures': false,
}

foreach name, display: python_tests
  test('python-' + name, in_session,
    args: [display ? ['--display'] : [], python.full_path(), files('test_' + name + '.py')],
    depends: [python_native, weft_gir],
    suite: 'python', env: script_env, protocol: 'tap', timeout: 300,
  )
endforeach
