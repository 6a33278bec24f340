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
