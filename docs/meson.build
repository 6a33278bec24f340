docs_option = get_option('docs').require(build_gir, error_message: 'it is made from the GIR files')
gi_docgen = find_program('gi-docgen', required: docs_option)
if not gi_docgen.found()
  subdir_done()
endif

references = {'weft': [weft_gir[0], 'Futures, tasks and coroutines on the GLib main loop']}
if is_variable('weft_gtk_gir')
  references += {'weft-gtk': [weft_gtk_gir[0], 'Tasks and futures in GTK programs']}
endif

foreach library, details: references
  name = library + '-' + api_version
  gir = details[0]
  toml = configure_file(
    input: 'reference.toml.in',
    output: name + '.toml',
    configuration: {'VERSION': meson.project_version(), 'DESCRIPTION': details[1]},
  )
  common = ['--config', toml, '--add-include-path', meson.project_build_root() / 'src']

  custom_target(name + '-reference',
    input: gir,
    output: name,
    command: [
      gi_docgen, 'generate', '--quiet', get_option('werror') ? ['--fatal-warnings'] : [], common,
      '--content-dir', meson.current_source_dir(),
      '--no-namespace-dir', '--output-dir', '@OUTPUT@', '@INPUT@',
    ],
    depends: weft_gir[0],
    install: true,
    install_dir: get_option('datadir') / 'doc',
  )

  test(library + '-is-documented', gi_docgen, args: ['check', common, gir], suite: 'reference')
endforeach
