unit_sources += files('reference.c', 'test_compare.c', 'trial.c')
