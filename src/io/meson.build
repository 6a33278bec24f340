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
