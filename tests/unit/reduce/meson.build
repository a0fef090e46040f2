unit_sources += files('reference.c', 'sample.c', 'test_past_32_bits.c', 'test_points.c', 'test_reductions.c')
