test_sources += files(
  'command_test.c',
  'determinism_test.c',
  'event_test.c',
  'log_test.c',
  'plugin_test.c',
  'input_test.c',
  'query_test.c',
  'random_test.c',
  'subscription_test.c',
  'time_test.c',
  'timer_test.c',
)
