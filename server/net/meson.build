net_sources = files('address.c', 'gate.c', 'hub.c', 'line_framing.c', 'listener.c', 'pool.c')
net_sources += files('connection.c', 'input.c', 'moving.c', 'output.c')
server_sources += net_sources
