server_sources += files('address.c', 'connection.c', 'gate.c', 'hub.c', 'listener.c')
