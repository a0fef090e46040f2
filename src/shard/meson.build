sources += files('description.c', 'load.c', 'print.c', 'slot_words.c', 'words.c')
