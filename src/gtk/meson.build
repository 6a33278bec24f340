weft_gtk_headers = files(
  'weft-gtk-action.h',
  'weft-gtk-application.h',
  'weft-gtk-dialog.h',
  'weft-gtk-future-view.h',
  'weft-gtk-inspector.h',
  'weft-gtk-list-model.h',
  'weft-gtk-paintable.h',
  'weft-gtk-texture.h',
  'weft-gtk-wait.h',
  'weft-gtk-widget.h',
)
weft_gtk_sources = files(
  'weft-gtk-action.c',
  'weft-gtk-application.c',
  'weft-gtk-dialog.c',
  'weft-gtk-future-view.c',
  'weft-gtk-inspector.c',
  'weft-gtk-list-model.c',
  'weft-gtk-paintable.c',
  'weft-gtk-texture.c',
  'weft-gtk-wait.c',
  'weft-gtk-widget.c',
)
weft_gtk_private_sources = files('weft-gtk-future.c', 'weft-gtk-plot.c')

weft_gtk_name = 'weft-gtk-' + api_version
weft_gtk_header_dir = get_option('includedir') / weft_gtk_name
install_headers(weft_gtk_headers, 'weft-gtk.h', install_dir: weft_gtk_header_dir)

weft_gtk_enums = gnome.mkenums_simple('weft-gtk-enums',
  sources: weft_gtk_headers,
  identifier_prefix: 'WeftGtk',
  symbol_prefix: 'weft_gtk',
  decorator: 'WEFT_EXPORT',
  header_prefix: '#include <weft.h>',
  install_header: true,
  install_dir: weft_gtk_header_dir,
)

weft_gtk_resources = gnome.compile_resources('weft-gtk-resources',
  '../../data/ui/weft-gtk.gresource.xml',
  source_dir: '../../data/ui',
  c_name: 'weft_gtk',
  extra_args: '--internal',
)

libweft_gtk = library(weft_gtk_name,
  weft_gtk_sources, weft_gtk_private_sources, weft_gtk_enums, weft_gtk_resources,
  c_args: '-DG_LOG_DOMAIN="WeftGtk"',
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete'),
  include_directories: config_inc,
  dependencies: [weft_dep, gtk_dep],
  gnu_symbol_visibility: 'hidden',
  soversion: soversion,
  version: meson.project_version(),
  install: true,
)

weft_gtk_dep = declare_dependency(
  link_with: libweft_gtk,
  sources: weft_gtk_enums[1],
  include_directories: include_directories('.'),
  dependencies: [weft_dep, gtk_dep],
)
meson.override_dependency(weft_gtk_name, weft_gtk_dep)

pkgconfig.generate(libweft_gtk,
  name: 'Weft GTK',
  description: 'Tasks, views and models that tie Weft to GTK 4',
  filebase: weft_gtk_name,
  subdirs: weft_gtk_name,
  requires: ['weft-' + api_version, gtk_dep],
)

if build_gir
  weft_gtk_gir = gnome.generate_gir(libweft_gtk,
    sources: [weft_gtk_headers, weft_gtk_sources, weft_gtk_enums],
    namespace: 'WeftGtk',
    nsversion: api_version,
    identifier_prefix: 'WeftGtk',
    symbol_prefix: 'weft_gtk',
    header: 'weft-gtk.h',
    export_packages: weft_gtk_name,
    includes: [weft_gir[0], 'Gtk-4.0'],
    dependencies: weft_dep,
    extra_args: ['--quiet'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
