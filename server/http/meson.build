# These need no library, so that routes can be declared in any build.
server_sources += files('exchange.c', 'origin.c', 'request.c', 'response.c', 'site.c', 'static_files.c')
if with_http
  server_sources += files('handshake.c', 'peer.c', 'post.c', 'reader.c', 'service.c', 'upgraded.c', 'websocket.c')
endif
