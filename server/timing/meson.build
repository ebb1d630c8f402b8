server_sources += files('meters.c', 'overload.c', 'pace.c', 'profiler.c', 'waker.c')
