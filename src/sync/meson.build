weft_headers += files(
  'weft-batch.h',
  'weft-channel.h',
  'weft-event.h',
  'weft-lock.h',
  'weft-select.h',
  'weft-semaphore.h',
)
weft_sources += files(
  'weft-batch.c',
  'weft-channel-receive.c',
  'weft-channel-send.c',
  'weft-channel.c',
  'weft-event.c',
  'weft-lock.c',
  'weft-select.c',
  'weft-semaphore.c',
)
weft_private_sources += files('weft-ring.c', 'weft-wait-queue.c', 'weft-wait.c')
