library_sources += files(
  'numbers.c',
  'source.c',
)
