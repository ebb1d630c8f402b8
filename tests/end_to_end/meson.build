test_sources += files('process.c', 'program_test.c')
