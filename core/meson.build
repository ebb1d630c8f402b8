subdir('base')
subdir('math')
subdir('store')
subdir('runtime')
subdir('scene')
subdir('physics')
if lua.found()
  subdir('script')
else
  library_sources += files('script/absent.c')
endif
library_sources += files('world.c')
