sources += files('cgroup.c', 'error.c', 'log.c', 'memory.c', 'parallel.c')
