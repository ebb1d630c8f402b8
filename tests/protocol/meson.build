test_sources += files('digits_test.c', 'json_test.c', 'level_file_test.c')
test_sources += files('lines_test.c', 'rpc_test.c')
test_sources += files('prepare_test.c')
test_sources += files('export_test.c')
