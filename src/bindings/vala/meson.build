# Beside each .vapi, a .deps file tells valac which other packages it needs.
weft_vapi = gnome.generate_vapi('weft-' + api_version,
  sources: [weft_gir[0], 'Weft-1-custom.vala'],
  packages: ['gio-2.0'],
  metadata_dirs: meson.current_source_dir(),
  install: true,
)

if is_variable('weft_gtk_gir')
  weft_gtk_vapi = gnome.generate_vapi('weft-gtk-' + api_version,
    sources: weft_gtk_gir[0],
    packages: ['gtk4', weft_vapi],
    metadata_dirs: meson.current_source_dir(),
    gir_dirs: meson.current_build_dir() / '..' / '..',
    install: true,
  )
endif

# The C that valac writes draws warnings whatever the program.
vala_program = {'dependencies': [weft_dep, weft_vapi], 'c_args': '-w'}
