sources += files(
  'assignment.c', 'extremes.c', 'on_cpu.c', 'point_columns.c', 'reduction.c', 'slots.c', 'sparse.c', 'sums.c',
)
gpu_sources += files('on_gpu.c')
