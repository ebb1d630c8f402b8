test_sources += files(
  'elementary_test.c',
  'geometry_test.c',
)
