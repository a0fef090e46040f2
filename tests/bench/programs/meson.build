bench_programs += executable('bare_scan', 'bare_scan.c', dependencies: core_dependency, build_by_default: false)
if nvcc.found()
  bench_programs += [
    executable('bare_gpu', 'bare_gpu.c', dependencies: core_dependency, build_by_default: false),
    executable('kernels', 'kernels.c', compile_cuda.process('card.cu'), dependencies: core_dependency,
               build_by_default: false),
  ]
endif
