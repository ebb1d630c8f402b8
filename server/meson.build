server_sources = files('main.c')
