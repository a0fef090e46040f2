sources += files('csv.c', 'format.c', 'npy.c', 'raw.c', 'record.c')
