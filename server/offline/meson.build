server_sources += files('ending.c', 'files.c', 'info.c', 'outputs.c', 'replay.c', 'run.c')
