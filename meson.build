project('weft', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

api_version = '1'
soversion = '0'
gettext_package = 'weft-' + api_version

glib_deps = [
  dependency('glib-2.0', version: '>= 2.74'),
  dependency('gobject-2.0'),
  dependency('gio-2.0'),
]
gio_unix_dep = dependency('gio-unix-2.0')
gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('gtk'))
gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
build_gir = gir_scanner.found()

# The first python3 on PATH is often a private one that cannot see the system's PyGObject.
python_with_gi = dependency('', required: false)
foreach candidate: build_gir ? ['python3', '/usr/bin/python3'] : []
  program = find_program(candidate, required: false)
  if program.found() and run_command(program, '-c', 'import gi', check: false).returncode() == 0
    python_with_gi = program
    break
  endif
endforeach

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  cc.get_supported_arguments(
    '-fno-strict-aliasing',
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  language: 'c',
)

# Older releases call a variable unused when only its cleanup uses it, as with a GMutexLocker.
if cc.get_id() == 'clang' and cc.version().version_compare('< 17')
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

# Each folder of src/ adds what it detects; config.h is written after them.
config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', gettext_package)
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config_inc = include_directories('.')

subdir('src')
configure_file(output: 'config.h', configuration: config)

# Where programs find the libraries and the bindings before they are installed.
built = meson.current_build_dir() / 'src'
bindings = meson.current_source_dir() / 'src' / 'bindings'
uninstalled_paths = {
  'GI_TYPELIB_PATH': [built, built / 'gtk'],
  'LD_LIBRARY_PATH': [built, built / 'gtk'],
  'PYTHONPATH': [built / 'bindings' / 'python', bindings / 'python'],
  'GJS_PATH': [bindings / 'js'],
}
meson.add_devenv(uninstalled_paths, method: 'prepend')

subdir('data')
subdir('po')

# An app that has Weft as a subproject gets the libraries alone, unless it asks for more.
if get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
endif
glib_testing_dep = dependency('glib-testing-0',
  required: get_option('tests').disable_auto_if(meson.is_subproject()),
)
if glib_testing_dep.found()
  subdir('tests')
endif
subdir('docs')
