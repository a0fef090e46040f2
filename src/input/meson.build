subdir('formats')
subdir('joined')
subdir('text')
sources += files(
  'array.c', 'dense.c', 'dense_tile.c', 'dense_values.c', 'dense_window.c', 'flatten.c', 'input.c', 'mapping.c',
  'missing.c', 'read_ahead.c', 'schema.c', 'source.c',
)
