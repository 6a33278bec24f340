weft_headers += files('weft-file-entry.h', 'weft-file.h', 'weft-walk.h')
weft_sources += files(
  'weft-file-copy.c',
  'weft-file-entry.c',
  'weft-file-load.c',
  'weft-file-save.c',
  'weft-walk.c',
)
weft_private_sources += files('weft-draft.c', 'weft-folder.c', 'weft-traversal.c')

weft_headers += files('weft-command.h', 'weft-process.h')
weft_sources += files('weft-command.c', 'weft-process-output.c', 'weft-process.c')
weft_private_sources += files('weft-pipes.c', 'weft-recipe.c')
config.set('HAVE_SPAWN_CLOSEFROM', cc.has_function('posix_spawn_file_actions_addclosefrom_np'))

weft_headers += files('weft-call.h')
weft_sources += files('weft-call.c')

weft_headers += files(
  'weft-dbus.h',
  'weft-emission.h',
  'weft-export.h',
  'weft-signal-channel.h',
  'weft-signal.h',
  'weft-socket.h',
  'weft-stream.h',
  'weft-unix.h',
)
weft_sources += files(
  'weft-dbus.c',
  'weft-emission.c',
  'weft-export.c',
  'weft-server.c',
  'weft-signal-channel.c',
  'weft-signal.c',
  'weft-socket.c',
  'weft-stream-line.c',
  'weft-stream-read.c',
  'weft-stream-write.c',
  'weft-stream.c',
  'weft-unix.c',
)
weft_private_sources += files(
  'weft-buffer.c',
  'weft-flight.c',
  'weft-port.c',
  'weft-tap.c',
  'weft-transport.c',
)
