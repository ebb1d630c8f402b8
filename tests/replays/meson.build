test_sources += files('damage_test.c', 'host_test.c', 'replay_test.c', 'sample.c')
