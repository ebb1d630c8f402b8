server_sources += files(
  'dispatch.c',
  'ending.c',
  'help.c',
  'log_filter.c',
  'moment.c',
  'options.c',
  'parse.c',
  'plugin_option.c',
  'report.c',
  'script_swap.c',
  'simulation.c',
  'watchdog.c',
)
