server_sources += files('meters.c', 'metrics.c', 'monitor.c', 'profile.c', 'profiler.c')
