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

# Each folder of src/ adds what it detects; config.h is written after them.
config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', gettext_package)
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config_inc = include_directories('.')

subdir('src')
configure_file(output: 'config.h', configuration: config)

subdir('data')
subdir('po')
if get_option('examples').allowed()
  subdir('examples')
endif
glib_testing_dep = dependency('glib-testing-0', required: get_option('tests'))
if glib_testing_dep.found()
  subdir('tests')
endif
subdir('docs')
