probe = shared_library('probe', 'probe.c', dependencies: weft_dep)
plugin_test = executable('test-plugin', 'test-plugin.c',
  dependencies: [test_support_dep, dependency('dl', required: false)],
)
if not build_gir
  subdir_done()
endif

probe_gir = gnome.generate_gir(probe,
  sources: ['probe.c', 'probe.h'],
  namespace: 'Probe',
  nsversion: '1',
  includes: ['Gio-2.0'],
  extra_args: ['--quiet'],
)

probe_env = script_env
probe_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
probe_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())

gjs_program = find_program('gjs', required: false)
if gjs_program.found()
  test('limits-js', in_session,
    args: [gjs_program.full_path(), '-m', files('test-limits.js')],
    depends: probe_gir, suite: ['fiber', 'js'], env: probe_env, protocol: 'tap', timeout: 120,
  )
  test('limits-plugin', plugin_test,
    suite: ['fiber', 'js'], env: probe_env, protocol: 'tap', timeout: 120,
  )
endif

if python_with_gi.found()
  test('limits-python', in_session,
    args: [python_with_gi.full_path(), files('test-limits.py')],
    depends: probe_gir, suite: 'fiber', env: probe_env, protocol: 'tap', timeout: 120,
  )
endif
