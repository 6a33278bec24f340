weft_headers += files(
  'weft-executor.h',
  'weft-job.h',
  'weft-pool.h',
  'weft-process-pool.h',
  'weft-thread-pool.h',
)

weft_sources += files(
  'weft-executor.c',
  'weft-job.c',
  'weft-pool.c',
  'weft-process-pool.c',
  'weft-registry.c',
  'weft-thread-pool.c',
  'weft-worker-main.c',
)

weft_private_sources += files(
  'weft-crew.c',
  'weft-message.c',
  'weft-worker.c',
)
