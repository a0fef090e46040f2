subdir('formats')
subdir('joined')
subdir('text')

sources += files('array.c', 'dense.c', 'dense_tile.c', 'flatten.c', 'mapping.c', 'input.c', 'read_ahead.c', 'schema.c', 'source.c')
