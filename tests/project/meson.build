python3 = find_program('python3')

project_env = script_env
project_env.prepend('PKG_CONFIG_PATH', meson.global_build_root() / 'meson-uninstalled')
project_test = {'suite': 'project', 'env': project_env, 'protocol': 'tap', 'timeout': 900}

test('tree', python3, args: [files('test_tree.py'), weft_layers], kwargs: project_test)

if find_program('xgettext', required: false).found()
  test('translations', python3,
    args: [files('test_translations.py'), xgettext_args],
    kwargs: project_test,
  )
endif

test('library', python3,
  args: [files('test_library.py'), libweft, 'weft-' + api_version, 'weft.h'],
  kwargs: project_test,
)

samples_args = [files('test_samples.py'), '--build', meson.project_build_root()]
samples_depends = [libweft]

if is_variable('libweft_gtk')
  test('library-gtk', python3,
    args: [files('test_library.py'), libweft_gtk, 'weft-gtk-' + api_version, 'weft-gtk.h'],
    kwargs: project_test,
  )
  samples_args += '--gtk'
  samples_depends += libweft_gtk
endif

test('load',
  executable('test-load', 'test-load.c',
    dependencies: [glib_deps, cc.find_library('dl', required: false)],
  ),
  args: libweft,
  kwargs: project_test,
)

if build_gir
  samples_args += ['--gjs', 'gjs']
  samples_depends += [weft_gir, get_variable('weft_gtk_gir', [])]
endif
if is_variable('python_native')
  samples_args += ['--python', python_with_gi.full_path()]
  samples_depends += [weft_gir, python_native]
endif

# Samples are compiled as a user would compile them, which is without a sanitizer.
if get_option('b_sanitize') == 'none'
  test('samples', in_session,
    args: ['--display', python3.full_path(), samples_args],
    depends: samples_depends,
    priority: 1,
    kwargs: project_test,
  )
endif
