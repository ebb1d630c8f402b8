test_sources += files(
  'drivers_test.c',
  'factory_test.c',
  'hierarchy_test.c',
  'kinds_test.c',
  'level_change_test.c',
  'level_test.c',
  'lifecycle_test.c',
  'matrices_test.c',
  'model_test.c',
  'prefab_test.c',
  'resource_test.c',
  'velocity_test.c',
)
