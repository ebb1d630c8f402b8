# These need no library, so that routes can be declared in any build.
http_sources = files('exchange.c', 'origin.c', 'request.c', 'response.c')
if with_http
  http_sources += files('handshake.c', 'peer.c', 'post.c', 'reader.c', 'service.c', 'upgraded.c', 'websocket.c')
endif
server_sources += http_sources + files('site.c', 'static_files.c')
