sources += files('engine.c', 'feed.c', 'partner.c', 'plan.c', 'stream.c')
gpu_sources += files('ring.c')
