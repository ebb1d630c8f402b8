libuv = dependency('libuv')
http_libraries = [
  cc.find_library('http_parser', has_headers: 'http_parser.h', required: get_option('http')),
  cc.find_library('wslay', has_headers: 'wslay/wslay.h', required: get_option('http')),
]
with_http = http_libraries[0].found() and http_libraries[1].found()
http_flags = with_http ? ['-DWITH_HTTP'] : []
sodium = dependency('libsodium', required: get_option('auth'))
auth_flags = sodium.found() ? ['-DWITH_AUTH'] : []

server_sources = files('main.c')

# Each includes only those before it.
subdir('cli')
subdir('simulation')
subdir('net')
subdir('auth')
subdir('http')
subdir('inspector')
subdir('timing')
subdir('sessions')
subdir('subscriptions')
subdir('storage')
subdir('daemon')
subdir('rooms')
subdir('monitor')
subdir('serve')
subdir('playback')
subdir('offline')
subdir('client')
subdir('mcp')
subdir('manual')
