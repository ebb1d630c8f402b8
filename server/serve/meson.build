server_sources += files('anteroom.c', 'branch.c', 'host.c', 'serve.c')
