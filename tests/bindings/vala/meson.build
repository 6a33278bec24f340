test('vala', executable('test-vala', 'test-vala.vala', kwargs: vala_program),
  suite: 'bindings', env: test_env, protocol: 'tap',
)

if is_variable('vala_example')
  test('vala-wait-async', expect_output,
    args: ['Future is done!', vala_example], suite: 'examples', env: test_env,
  )
endif
