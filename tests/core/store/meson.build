test_sources += files(
  'churn_test.c',
  'field_test.c',
  'frozen_test.c',
  'kernels_test.c',
  'snapshot_test.c',
)
