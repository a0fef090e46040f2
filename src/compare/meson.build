sources += files(
  'arrays.c', 'filter.c', 'findings.c', 'folder.c', 'json.c', 'json_tree.c', 'junit.c', 'map.c', 'matching.c',
  'operands.c', 'outcome.c', 'report.c', 'search.c', 'surveyor_cpu.c', 'values.c',
)
gpu_sources += files('surveyor_gpu.c')
