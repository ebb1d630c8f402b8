test_sources += files(
  'determinism_test.c',
  'event_test.c',
  'time_test.c',
)
