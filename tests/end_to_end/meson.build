test_sources += files('call_test.c', 'process.c', 'program_test.c')
test_sources += files('levels_test.c', 'offline_test.c')
test_sources += files('client.c', 'serve_network_test.c', 'serve_recording_test.c', 'serve_test.c', 'surroundings_test.c')
test_sources += files('log_test.c', 'plugin_test.c')
