server_sources += files('methods.c', 'playback.c', 'scan.c', 'serve.c')
