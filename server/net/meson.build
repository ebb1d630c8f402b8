net_sources = files('address.c', 'connection.c', 'gate.c', 'hub.c', 'line_framing.c', 'listener.c', 'moving.c')
server_sources += net_sources
