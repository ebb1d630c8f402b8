test_sources += files('damage_test.c', 'host_test.c', 'replay_test.c', 'sample.c')
test_sources += files('check_test.c')
