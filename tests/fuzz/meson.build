# 'line' is fuzz-line.c; the value is what else it is built from.
fuzz_targets = {'line': [], 'message': files('../../src/executor/weft-message.c')}

with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

foreach name, sources: fuzz_targets
  program = executable('fuzz-' + name, 'fuzz-' + name + '.c', sources,
    with_libfuzzer ? [] : 'replay.c',
    include_directories: config_inc,
    link_args: with_libfuzzer ? '-fsanitize=fuzzer' : [],
    dependencies: test_support_dep,
  )
  if not with_libfuzzer
    test('fuzz-' + name, program, suite: 'fuzz', env: test_env, protocol: 'tap', timeout: 120)
  endif
endforeach
