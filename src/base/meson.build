weft_private_sources += files('weft-heap.c')
