server_sources += files(
  'dispatch.c',
  'help.c',
  'log_filter.c',
  'options.c',
  'parse.c',
  'plugin_option.c',
  'report.c',
  'simulation.c',
)
