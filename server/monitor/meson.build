server_sources += files('metrics.c', 'monitor.c')
