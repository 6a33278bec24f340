soak = executable('soak', 'soak.c', 'soak-operations.c', dependencies: test_support_dep)

# The full run is for a person to start; this keeps the program working.
test('soak-briefly', soak, args: '--operations=20000', suite: 'soak', env: test_env, timeout: 120)
