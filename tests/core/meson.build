c_tests += [
  'core/close',
  'core/diagnostics',
  'core/foreign',
  'core/future',
  'core/loop',
  'core/scheduler',
  'core/scope',
  'core/task',
]

foreach name, program: get_variable('first_examples', {})
  test(name, expect_output, args: ['Future is done!', program], suite: 'examples', env: test_env)
endforeach
