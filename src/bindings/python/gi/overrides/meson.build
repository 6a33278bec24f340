overrides_dir = python_site_dir / 'gi' / 'overrides'
python_libdir = get_option('prefix') / get_option('libdir')

python_native = shared_module('_weft_native', python_native_sources,
  name_prefix: '',
  name_suffix: python.get_variable('EXT_SUFFIX').substring(1),
  c_args: cc.get_supported_arguments('-fno-plt'),
  dependencies: [
    weft_dep,
    python_dep.as_system(),
    pygobject_dep.as_system(),
    cc.find_library('m', required: false),
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: overrides_dir,
  install_rpath: get_option('prefix') == '/usr' ? '' : python_libdir,
)

install_data('Weft.py', install_dir: overrides_dir)
install_subdir('_weft', exclude_directories: '__pycache__', install_dir: overrides_dir)
