subdir('formats')
subdir('text')

sources += files('schema.c', 'source.c')
