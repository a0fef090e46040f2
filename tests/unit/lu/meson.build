unit_sources += files('reference.c', 'test_cpu.c', 'test_numbers.c')
