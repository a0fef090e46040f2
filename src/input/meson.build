subdir('formats')
subdir('text')

sources += files('array.c', 'dense.c', 'dense_tile.c', 'input.c', 'schema.c', 'source.c')
libraries += dependency('libisal')
