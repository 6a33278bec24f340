weft_headers += files('weft-generator.h', 'weft-ticker.h')
weft_sources += files(
  'weft-generator-source.c',
  'weft-generator-yield.c',
  'weft-generator.c',
  'weft-ticker.c',
)
weft_private_sources += files('weft-generator-state.c')
