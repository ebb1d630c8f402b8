server_sources += files(
  'declaration.c',
  'dispatch.c',
  'help.c',
  'log_filter.c',
  'options.c',
  'parse.c',
  'report.c',
)
