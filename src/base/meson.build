sources += files('cgroup.c', 'error.c', 'escape.c', 'interrupt.c', 'log.c', 'memory.c', 'parallel.c')
libraries += cc.find_library('unistring', has_headers: 'unistr.h')
