tsan_dep = declare_dependency(
  link_whole: static_library('tsan-interpose', 'hand-over.c', 'locks.c', 'references.c',
    dependencies: glib_deps,
  ),
  dependencies: [glib_deps, cc.find_library('dl', required: false)],
)

test('tsan-interpose', executable('test-interpose', 'test-interpose.c', dependencies: tsan_dep),
  suite: 'support', env: test_env, protocol: 'tap',
)
