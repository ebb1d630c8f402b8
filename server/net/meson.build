server_sources += files('address.c')
