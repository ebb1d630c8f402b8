test_sources += files('process.c', 'program_test.c')
test_sources += files('offline_test.c')
