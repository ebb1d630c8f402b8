server_sources += files(
  'dispatch.c',
  'help.c',
  'options.c',
  'parse.c',
  'report.c',
  'simulation.c',
)
