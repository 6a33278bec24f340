python_option = get_option('python').require(python_with_gi.found(),
  error_message: 'no python3 that can import gi was found',
)
build_python = false
if python_option.allowed()
  python = import('python').find_installation(python_with_gi.full_path())
  python_option = python_option.require(python.language_version().version_compare('>= 3.11'),
    error_message: 'Python 3.11 or later is needed',
  )
  python_dep = python.dependency(required: python_option)
  pygobject_dep = dependency('pygobject-3.0', version: '>= 3.42', required: python_option)
  build_python = python_dep.found() and pygobject_dep.found()
endif
if not build_python
  subdir_done()
endif

python_native_sources = files(
  'native/weft-py-channel.c',
  'native/weft-py-future.c',
  'native/weft-py-handle.c',
  'native/weft-py-job.c',
  'native/weft-py-loop.c',
  'native/weft-py-module.c',
  'native/weft-py-schedule.c',
  'native/weft-py-trigger.c',
  'native/weft-py-turn.c',
  'native/weft-py-value.c',
)

# Meson's own choice is not on the path of Debian's Python, even in /usr/local.
python_site_dir = get_option('python.platlibdir')
if python_site_dir == ''
  python_site_dir = run_command(python, files('find-site-dir.py'), get_option('prefix'),
    check: true,
  ).stdout().strip()
endif

# The module is built in a folder of this name, so that PyGObject finds it there too.
subdir('gi/overrides')
