server_sources += files('anteroom.c', 'branch.c', 'host.c', 'opening.c', 'serve.c')
