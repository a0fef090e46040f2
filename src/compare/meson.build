sources += files(
  'arrays.c', 'filter.c', 'findings.c', 'folder.c', 'json.c', 'json_tree.c', 'junit.c', 'map.c', 'matching.c',
  'outcome.c', 'report.c', 'search.c', 'surveyor_cpu.c', 'values.c',
  '../commands/compare.c', '../commands/compare_shards.c',
)
gpu_sources += files('surveyor_gpu.c')
typed_templates += files('../../kernels/cpu/compare_tmpl.c')
cuda_sources += files('../../kernels/cuda/compare.cu')
