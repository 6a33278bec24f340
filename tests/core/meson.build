c_tests += [
  'core/close',
  'core/diagnostics',
  'core/future',
  'core/loop',
  'core/scheduler',
  'core/scope',
  'core/task',
]
