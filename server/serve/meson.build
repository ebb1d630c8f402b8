server_sources += files('branch.c', 'host.c', 'serve.c')
