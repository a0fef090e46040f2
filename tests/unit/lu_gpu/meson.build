if nvcc.found()
  unit_sources += files('cases.c', 'test_entries.c', 'test_factors.c', 'test_solutions.c')
endif
