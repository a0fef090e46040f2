sources += files(
  'analysis.c',
  'backend.c',
  'condition.c',
  'cost.c',
  'cpu_backend.c',
  'cpu_factor.c',
  'cpu_solve.c',
  'determinant.c',
  'load.c',
  'lu.c',
  'matrix.c',
  'residual.c',
  'sides.c',
  'team.c',
  '../commands/lu.c',
)
gpu_sources += files('gpu_backend.c')
isa_templates += files(
  '../../kernels/cpu/lu_scan_tmpl.c',
  '../../kernels/cpu/lu_strip_tmpl.c',
  '../../kernels/cpu/lu_update_tmpl.c',
)
