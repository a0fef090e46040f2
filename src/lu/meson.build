sources += files(
  'analysis.c', 'backend.c', 'condition.c', 'cost.c', 'cpu_backend.c', 'cpu_factor.c', 'cpu_solve.c', 'determinant.c',
  'load.c', 'lu.c', 'matrix.c', 'residual.c', 'sides.c', 'team.c',
)
gpu_sources += files('gpu_backend.c')
