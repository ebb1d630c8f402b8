test_sources += files('call_test.c', 'clock.c', 'process.c', 'program_test.c')
test_sources += files('history_test.c')
test_sources += files('levels_test.c', 'offline_test.c')
test_sources += files('client.c', 'serve_network_test.c', 'serve_recording_test.c', 'serve_test.c', 'surroundings_test.c')
test_sources += files('branch_test.c', 'playback_test.c')
test_sources += files('log_test.c', 'plugin_test.c')
test_sources += files('convert_test.c', 'diff_test.c')
test_sources += files('gltf_test.c')
test_sources += files('mcp_test.c', 'profile_test.c')
test_sources += files('rooms_test.c')
test_sources += files('variants_test.c')
if lua.found()
  test_sources += files('lua_examples_test.c')
  test_sources += files('scripts_test.c')
endif
test_sources += files('check_test.c')
test_sources += files('limits_test.c')
if with_http
  test_sources += files('load_test.c', 'web.c')
  test_sources += files('drain_test.c', 'monitor_test.c', 'http_test.c')
endif
test_sources += files('golden_test.c', 'published_hash_test.c')
if lua.found() and with_http and sodium.found()
  test_sources += files('crowd_test.c', 'interface_test.c')
endif
if sodium.found() and with_http
  test_sources += files('auth_test.c', 'hello.c', 'multiplayer_test.c', 'sessions_test.c')
endif
test_sources += files('state_test.c')
test_sources += files('durability_test.c', 'parts_test.c')
