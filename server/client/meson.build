server_sources += files('call.c', 'client.c', 'watch.c')
