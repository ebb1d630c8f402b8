server_sources += files('inbox.c', 'mcp.c', 'outcomes.c', 'recent.c', 'toolbox.c', 'uplink.c')
