test_sources += files('pace_test.c', 'session_test.c')

# The parts of the program that need no loop.
test_sources += files('../../server/timing/pace.c', '../../server/sessions/session.c')
test_sources += files('../../server/timing/overload.c')

test_programs = []
if with_http
  test_sources += files('http_parsing_test.c')
  foreach name : ['handshake', 'reader', 'request', 'websocket']
    test_sources += files('../../server/http' / name + '.c')
  endforeach
  test_programs += executable(
    'relay',
    'relay.c',
    objects: worldd.extract_objects(net_sources + http_sources),
    dependencies: [internal_dep, http_libraries, libuv],
  )
endif
test_sources += files('gallery_test.c', '../../server/sessions/gallery.c', '../../server/sessions/throttle.c')
