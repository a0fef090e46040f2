sources += files('description.c', 'load.c', 'print.c', 'share.c', 'slot_words.c', 'words.c')
