weft_headers += files('weft-generator.h', 'weft-ticker.h')
weft_sources += files(
  'weft-generator-source.c',
  'weft-generator-yield.c',
  'weft-generator.c',
  'weft-ticker.c',
)
weft_private_sources += files('weft-generator-state.c')

weft_headers += files(
  'weft-chain.h',
  'weft-flow.h',
  'weft-gather.h',
  'weft-lifetime.h',
  'weft-map.h',
  'weft-results.h',
  'weft-retry.h',
  'weft-task-group.h',
  'weft-task-slot.h',
)
weft_sources += files(
  'weft-chain.c',
  'weft-flow.c',
  'weft-gather.c',
  'weft-lifetime.c',
  'weft-map.c',
  'weft-results.c',
  'weft-retry.c',
  'weft-task-group.c',
  'weft-task-slot.c',
)
weft_private_sources += files('weft-deferred.c', 'weft-group.c', 'weft-mapping.c')
