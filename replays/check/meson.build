library_sources += files(
  'check.c',
  'compare.c',
  'culprit.c',
  'imports.c',
  'lane.c',
  'trace.c',
  'ways.c',
)
