library_sources += files(
  'appender.c',
  'compare.c',
  'format.c',
  'jobs.c',
  'open.c',
  'plugins.c',
  'recorder.c',
  'replay.c',
  'source.c',
  'start.c',
  'state.c',
  'trace.c',
)
