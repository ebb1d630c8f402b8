server_sources += files('gallery.c', 'session.c', 'session_table.c', 'throttle.c')
