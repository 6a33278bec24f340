first_examples = {}
foreach name: ['run-forever', 'run-until-complete']
  first_examples += {name: executable(name, name + '.c', dependencies: weft_dep)}
endforeach

echo_server = executable('echo-server', 'echo-server.c', dependencies: weft_dep)
checksum_example = executable('checksum', 'checksum.c', dependencies: weft_dep)

if gtk_dep.found()
  subdir('gallery')
endif

# The apps that are scripts. Each is started by a launcher, which tells it where its files are.
scripts = {}
if gtk_dep.found() and get_variable('build_python', false)
  scripts += {'downloads': {
    'command': [python.full_path(), '-B', 'main.py'],
    'code': ['client.py', 'demo.py', 'main.py', 'names.py', 'row.py', 'transfer.py', 'window.py'],
    'ui': ['row.ui', 'window.ui'],
  }}
endif
if is_variable('weft_gtk_gir')
  gjs_program = find_program('gjs', required: false)
  scripts += {'search': {
    'command': [gjs_program.found() ? gjs_program.full_path() : 'gjs', '-m', 'main.js'],
    'code': ['main.js', 'search.js', 'text.js', 'window.js'],
    'ui': ['row.ui', 'window.ui'],
  }}
endif

launchers = {}
foreach name, script: scripts
  installed = get_option('prefix') / get_option('datadir') / gettext_package / name
  foreach file: script['code']
    install_data(name / file, install_dir: installed)
  endforeach
  foreach file: script['ui']
    install_data('../data/ui/@0@-@1@'.format(name, file), install_dir: installed)
  endforeach

  # One launcher is for the build tree, and the other is installed.
  foreach suffix, folders: {
    '': [meson.current_source_dir() / name, meson.project_source_root() / 'data/ui', meson.project_build_root() / 'po'],
    '.installed': [installed, installed, get_option('prefix') / get_option('localedir')],
  }
    values = {'flag': script['command'][1]}
    foreach key, path: {
      'interpreter': script['command'][0],
      'main': folders[0] / script['command'][2],
      'ui': folders[1],
      'locale': folders[2],
    }
      values += {key: path.replace('\'', '\'\\\'\'')}
    endforeach
    launcher = configure_file(input: 'launcher.in', output: 'weft-' + name + suffix, configuration: values)
    if suffix == ''
      launchers += {name: launcher}
    else
      install_data(launcher, rename: 'weft-' + name, install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
    endif
  endforeach
endforeach
meson.add_devenv({'PATH': meson.current_build_dir()}, method: 'prepend')

if is_variable('weft_vapi')
  vala_example = executable('wait-async', 'wait-async.vala', kwargs: vala_program)
endif
