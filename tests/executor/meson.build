c_tests += [
  'executor/caps',
  'executor/job',
  'executor/own-executor',
  'executor/process-pool',
  'executor/thread-pool',
]
