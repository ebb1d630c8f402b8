test_sources += files(
  'bytes_test.c',
  'containers_test.c',
  'error_test.c',
  'text_test.c',
  'value_test.c',
)
