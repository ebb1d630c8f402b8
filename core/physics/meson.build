subdir('geometry')
library_sources += files(
  'shapes.c',
)
