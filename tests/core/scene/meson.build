test_sources += files(
  'hierarchy_test.c',
  'level_test.c',
  'lifecycle_test.c',
  'model_test.c',
)
