test_env = environment({
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'GSETTINGS_BACKEND': 'memory',
  'LC_ALL': 'C.UTF-8',
})

subdir('support')

# A folder lists its plain GLib test programs here: 'core/future' is core/test-future.c.
c_tests = []
foreach folder: weft_layers + ['project']
  subdir(folder)
endforeach

foreach name: c_tests
  parts = name.split('/')
  program = executable('test-' + '-'.join(parts), parts[0] / 'test-' + parts[1] + '.c',
    dependencies: test_support_dep,
  )
  test(parts[1], program, suite: parts[0], env: test_env, protocol: 'tap', timeout: 120)
endforeach

if gtk_dep.found()
  subdir('gtk')
endif
if build_gir
  subdir('bindings')
endif
subdir('benchmarks')
