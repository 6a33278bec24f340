# A folder includes only the folders before it, and adds its files to these lists.
weft_layers = ['base', 'core', 'fiber', 'sync', 'flow', 'executor', 'io']
weft_headers = []         # installed, and included by weft.h
weft_sources = []         # hold doc comments, so the GIR scanner reads them
weft_private_sources = []
weft_private_deps = [gio_unix_dep, dependency('threads')]

foreach layer: weft_layers
  subdir(layer)
endforeach

weft_header_dir = get_option('includedir') / 'weft-' + api_version
weft_inc = include_directories('.', weft_layers)
install_headers(weft_headers, install_dir: weft_header_dir)

includes = []
foreach header: weft_headers
  includes += '#include "@0@"'.format(import('fs').name(header))
endforeach
version_parts = meson.project_version().split('.')
weft_h = configure_file(
  input: 'weft.h.in',
  output: 'weft.h',
  configuration: {
    'INCLUDES': '\n'.join(includes),
    'MAJOR': version_parts[0],
    'MINOR': version_parts[1],
    'MICRO': version_parts[2],
  },
  install_dir: weft_header_dir,
)

weft_enums = gnome.mkenums_simple('weft-enums',
  sources: weft_headers,
  decorator: 'WEFT_EXPORT',
  header_prefix: '#include "weft-macros.h"',
  install_header: true,
  install_dir: weft_header_dir,
)

libweft = library('weft-' + api_version,
  weft_sources, weft_private_sources, weft_enums,
  c_args: [
    '-DG_LOG_DOMAIN="Weft"',
    '-DG_DISABLE_CAST_CHECKS',
    cc.get_supported_arguments('-fno-plt', '-fno-semantic-interposition'),
  ],
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete'),
  include_directories: [config_inc, weft_inc],
  dependencies: [glib_deps, weft_private_deps],
  gnu_symbol_visibility: 'hidden',
  soversion: soversion,
  version: meson.project_version(),
  install: true,
)

weft_dep = declare_dependency(
  link_with: libweft,
  sources: weft_enums[1],
  include_directories: weft_inc,
  dependencies: glib_deps,
)
meson.override_dependency('weft-' + api_version, weft_dep)

pkgconfig.generate(libweft,
  name: 'Weft',
  description: 'Futures, tasks and coroutines on the GLib main loop',
  filebase: 'weft-' + api_version,
  subdirs: 'weft-' + api_version,
  requires: glib_deps,
)

if build_gir
  weft_gir = gnome.generate_gir(libweft,
    sources: [weft_headers, weft_sources, weft_enums, weft_h],
    namespace: 'Weft',
    nsversion: api_version,
    identifier_prefix: 'Weft',
    symbol_prefix: 'weft',
    header: 'weft.h',
    export_packages: 'weft-' + api_version,
    includes: ['Gio-2.0'],
    extra_args: ['--quiet'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif

if gtk_dep.found()
  subdir('gtk')
endif
if build_gir
  subdir('bindings')
endif
