subdir('base')
subdir('math')
subdir('physics')
subdir('runtime')
subdir('scene')
subdir('store')

test_sources += files('everything_test.c', 'mayhem_test.c')
