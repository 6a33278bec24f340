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
if sysprof_dep.found()
  c_tests += 'core/sysprof'
endif

foreach name, program: get_variable('first_examples', {})
  test(name, expect_output, args: ['Future is done!', program], suite: 'examples', env: test_env)
endforeach
