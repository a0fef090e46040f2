sources += files('batch.c', 'info.c')
