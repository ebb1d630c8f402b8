test_sources += files('digits_test.c', 'json_test.c')
