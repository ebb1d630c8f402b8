subdir('check')
library_sources += files(
  'appender.c',
  'compare.c',
  'format.c',
  'jobs.c',
  'open.c',
  'playhead.c',
  'plugins.c',
  'recorder.c',
  'replay.c',
  'source.c',
  'start.c',
  'state.c',
  'times.c',
  'trace.c',
)
