# The file chooser aborts without the schemas of its own GTK, which conda does not compile.
gtk_schemas = gtk_dep.get_variable(pkgconfig: 'prefix', default_value: '') / 'share/glib-2.0/schemas'
if import('fs').is_dir(gtk_schemas) and not import('fs').exists(gtk_schemas / 'gschemas.compiled')
  run_command('mkdir', '-p', meson.current_build_dir(), check: true)
  run_command('glib-compile-schemas', '--targetdir', meson.current_build_dir(), gtk_schemas, check: true)
  test_env.set('GSETTINGS_SCHEMA_DIR', meson.current_build_dir())
  script_env.set('GSETTINGS_SCHEMA_DIR', meson.current_build_dir())
endif

gtk_x11_dep = dependency('gtk4-x11', required: false)
can_drive_gui = gtk_x11_dep.found() and find_program('xdotool', required: false).found()
if not can_drive_gui
  subdir_done()
endif

# A test that imports gui.py has `env: gui_env` and `depends: gui_probe`.
gui_probe = shared_module('gui-probe', 'probe.c', dependencies: gtk_x11_dep)
gui_env = script_env
gui_env.set('WEFT_PROBE', gui_probe.full_path())
gui_env.prepend('PYTHONPATH', meson.current_source_dir())
