sources += files('engine.c')
