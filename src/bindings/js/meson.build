# GJS looks for overrides in gjs-1.0/overrides under each of XDG_DATA_DIRS.
install_subdir('overrides',
  install_dir: get_option('datadir') / 'gjs-1.0',
  exclude_files: gtk_dep.found() ? [] : ['WeftGtk.js'],
)
install_data('weft.d.ts', install_dir: get_option('datadir') / 'gjs-1.0' / 'types')
