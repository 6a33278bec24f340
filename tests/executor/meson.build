c_tests += [
  'executor/caps',
  'executor/job',
  'executor/own-executor',
  'executor/process-pool',
  'executor/thread-pool',
]

if is_variable('checksum_example')
  foreach pool, options: {'threads': [], 'processes': ['--processes']}
    test('checksum-on-' + pool, find_program('check-checksum'),
      args: [checksum_example, options], suite: 'examples', env: test_env,
    )
  endforeach
endif
