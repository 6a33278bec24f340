# Each sample app has ID.desktop.in, ID.metainfo.xml.in and ID.svg here.
app_ids = ['org.weft.Gallery']
if get_variable('build_python', false)
  app_ids += 'org.weft.Downloads'
endif
if build_gir
  app_ids += 'org.weft.Search'
endif

desktop_files = []
metainfo_files = []
foreach id: app_ids
  install_data(id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
  desktop_files += i18n.merge_file(
    input: id + '.desktop.in',
    output: id + '.desktop',
    type: 'desktop',
    po_dir: '../../po',
    install: true,
    install_dir: get_option('datadir') / 'applications',
  )
  metainfo_files += i18n.merge_file(
    input: id + '.metainfo.xml.in',
    output: id + '.metainfo.xml',
    po_dir: '../../po',
    install: true,
    install_dir: get_option('datadir') / 'metainfo',
  )
endforeach
