weft_headers += files('weft-file-entry.h', 'weft-file.h', 'weft-walk.h')
weft_sources += files(
  'weft-file-copy.c',
  'weft-file-entry.c',
  'weft-file-load.c',
  'weft-file-save.c',
  'weft-walk.c',
)
weft_private_sources += files('weft-draft.c', 'weft-folder.c', 'weft-traversal.c')

weft_headers += files('weft-call.h')
weft_sources += files('weft-call.c')


weft_headers += files(
  'weft-dbus.h',
  'weft-emission.h',
  'weft-export.h',
  'weft-signal.h',
  'weft-socket.h',
  'weft-stream.h',
  'weft-unix.h',
)
