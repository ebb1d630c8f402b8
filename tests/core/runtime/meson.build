test_sources += files(
  'behaviour_test.c',
  'command_test.c',
  'determinism_test.c',
  'event_test.c',
  'log_test.c',
  'membership_test.c',
  'order_test.c',
  'plugin_test.c',
  'input_test.c',
  'probe_test.c',
  'query_test.c',
  'random_test.c',
  'reentry_test.c',
  'subscription_test.c',
  'time_test.c',
  'timer_test.c',
)
test_sources += files('diff_test.c', 'rollback_test.c')
