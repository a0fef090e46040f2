sources += files('assignment.c', 'extremes.c', 'on_cpu.c', 'reduction.c', 'slots.c', 'sums.c')
gpu_sources += files('on_gpu.c')
