sources += files('grid.c', 'joined.c', 'parts.c', 'stream.c')
