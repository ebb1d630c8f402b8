library_sources += files(
  'distance.c',
  'shape.c',
)
