if not is_variable('launchers') or not can_drive_gui or not python_with_gi.found()
  subdir_done()
endif

apps_env = gui_env
apps_env.set('GIO_USE_PROXY_RESOLVER', 'dummy')
app_test = {
  'env': apps_env,
  'depends': [gui_probe, weft_gir, weft_gtk_gir, get_variable('python_native', [])],
  'protocol': 'tap',
  'timeout': 600,
}
on_display = ['--display', python_with_gi.full_path()]

if 'downloads' in launchers
  test('downloads', in_session,
    args: [on_display, files('test_downloads.py'), launchers['downloads']],
    suite: ['apps', 'python'], kwargs: app_test,
  )
  test('downloads-inside', in_session,
    args: [on_display, files('test_downloads_inside.py'), meson.project_source_root()],
    suite: ['apps', 'python'], kwargs: app_test,
  )
endif

if gjs_program.found()
  test('search', in_session,
    args: [on_display, files('test_search.py'), launchers['search']],
    suite: ['apps', 'js'], kwargs: app_test,
  )
endif

if 'downloads' in launchers and gjs_program.found() and is_variable('desktop_files')
  test('russian', in_session,
    args: [on_display, files('test_russian.py'), meson.project_build_root()],
    suite: ['apps', 'js'],
    kwargs: app_test + {'depends': [app_test['depends'], catalogs, desktop_files, metainfo_files]},
  )
endif
