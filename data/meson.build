# gdb loads this by itself, along with the library.
install_data('weft-gdb.py',
  rename: 'libweft-@0@.so.@1@-gdb.py'.format(api_version, meson.project_version()),
  install_dir: get_option('datadir') / 'gdb' / 'auto-load' + get_option('prefix') / get_option('libdir'),
)

if gtk_dep.found() and get_option('examples').allowed() and find_program('msgfmt', required: false).found()
  subdir('apps')
endif
