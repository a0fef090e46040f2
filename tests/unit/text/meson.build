unit_sources += files('outcome.c', 'test_decimal.c', 'test_kernels.c', 'test_table.c')
