server_sources += files('branch.c', 'methods.c', 'playback.c', 'scan.c', 'serve.c')
