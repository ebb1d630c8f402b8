test_sources += files(
  'churn_test.c',
  'field_test.c',
  'snapshot_test.c',
)
