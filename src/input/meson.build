subdir('formats')
subdir('text')

sources += files('array.c', 'dense.c', 'dense_tile.c', 'flatten.c', 'mapping.c', 'input.c', 'read_ahead.c', 'schema.c', 'source.c')
sources += files('joined.c', 'joined_grid.c', 'joined_parts.c', 'joined_stream.c')
