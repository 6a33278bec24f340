gtk_support_dep = declare_dependency(
  link_with: static_library('gtk-support', 'gtk-support.c',
    dependencies: [test_support_dep, weft_gtk_dep],
  ),
  dependencies: [test_support_dep, weft_gtk_dep],
)

gtk_tests = {}
foreach name: ['action', 'application', 'future-view', 'list-model', 'paintable', 'stack', 'texture', 'wait', 'widget']
  gtk_tests += {name: []}
endforeach
if is_variable('gallery_dep')
  gtk_tests += {'gallery-window': gallery_dep}
endif

gtk_env = test_env
gtk_env.set('LSAN_OPTIONS', 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp')
# Probing for OpenGL loads a driver that leaks, and the tests draw with Cairo.
gtk_env.set(gtk_dep.version().version_compare('>= 4.16') ? 'GDK_DISABLE' : 'GDK_DEBUG',
  gtk_dep.version().version_compare('>= 4.16') ? 'gl' : 'gl-disable',
)

# GTK's own file chooser and clipboard leak, from stacks too short to tell apart from others.
leaky_env = gtk_env
leaky_env.set('LSAN_OPTIONS', 'detect_leaks=0')

foreach name, dependencies: gtk_tests
  program = executable('test-gtk-' + name, 'test-' + name + '.c',
    dependencies: [gtk_support_dep, dependencies],
  )
  test(name, in_session, args: ['--display', program],
    suite: 'gtk', env: name == 'wait' ? leaky_env : gtk_env, protocol: 'tap', timeout: 300,
  )
endforeach

gui_python = find_program('python3')
if is_variable('desktop_files')
  test('data', gui_python, args: [files('test_data.py'), desktop_files, metainfo_files],
    suite: 'gtk', env: {'PYTHONDONTWRITEBYTECODE': '1'}, protocol: 'tap',
  )
endif

driven = {'inspector': executable('inspected', 'inspected.c', dependencies: weft_gtk_dep)}
if is_variable('gallery')
  driven += {'gallery': gallery}
endif
foreach name, program: can_drive_gui ? driven : {}
  test(name, in_session,
    args: ['--display', gui_python.full_path(), files('test_' + name + '.py'), program],
    suite: 'gtk', env: gui_env, depends: gui_probe, protocol: 'tap', timeout: 600,
  )
endforeach
