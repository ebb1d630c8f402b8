server_sources += files('authority.c', 'crypto.c', 'jwt.c', 'secret_file.c', 'token.c')
