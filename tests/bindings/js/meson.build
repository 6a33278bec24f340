peer = shared_library('peer', 'peer.c', dependencies: weft_dep)
peer_gir = gnome.generate_gir(peer,
  sources: ['peer.c', 'peer.h'],
  namespace: 'Peer',
  nsversion: '1',
  includes: [weft_gir[0]],
  dependencies: weft_dep,
  extra_args: ['--quiet'],
)

js_env = script_env
js_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
js_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
js_env.set('G_DEBUG', 'fatal-warnings')
js_test = {'suite': ['bindings', 'js'], 'env': js_env, 'timeout': 300}
gjs_module = [gjs_program.full_path(), '-m']

foreach name: ['futures', 'tasks', 'flow', 'channels', 'io', 'programs']
  test('js-' + name, in_session,
    args: [gjs_module, files('test-' + name + '.js')],
    depends: [weft_gir, peer_gir], protocol: 'tap', kwargs: js_test,
  )
endforeach

if is_variable('weft_gtk_gir')
  test('js-gtk', in_session,
    args: ['--display', gjs_module, files('test-gtk.js')],
    depends: weft_gtk_gir, protocol: 'tap', kwargs: js_test,
  )
endif

foreach name: ['run-forever', 'run-until-complete']
  test('js-' + name, in_session,
    args: [
      expect_output.full_path(), 'Future is done!',
      gjs_module, meson.project_source_root() / 'examples' / name + '.js',
    ],
    depends: weft_gir, kwargs: js_test,
  )
endforeach

# Not through in_session, which would hide the display that the runner gives them. So nothing
# preloads a sanitizer either.
js_benchmarks = ['bench-js'] + (gtk_dep.found() ? ['bench-js-frames'] : [])
foreach name: get_option('b_sanitize') == 'none' ? js_benchmarks : []
  test(name, gjs_program,
    args: ['-m', meson.project_source_root() / 'tests' / 'benchmarks' / name + '.js'],
    depends: weft_gir, suite: ['benchmarks', 'js'], env: script_env,
  )
endforeach
