unit_sources += files('decimal_test.c')
