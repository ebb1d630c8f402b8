subdir('base')
subdir('math')
subdir('mayhem')
subdir('physics')
subdir('runtime')
subdir('scene')
subdir('store')
if lua.found()
  subdir('script')
endif

test_sources += files('everything_test.c')
