soak = executable('soak', 'soak.c', 'soak-operations.c', dependencies: [weft_dep, gio_unix_dep, tsan_dep])

# The full run is for a person to start; this keeps the program working.
test('soak-briefly', soak, args: '--operations=20000', suite: 'soak', env: test_env, timeout: 120)
