server_sources = files('main.c')
subdir('cli')
subdir('net')
subdir('client')
