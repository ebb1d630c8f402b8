test_sources += files(
  'sandbox_library_test.c',
  'sandbox_operator_test.c',
  'sandbox_test.c',
)
test_sources += files('api_test.c')
test_sources += files('module_test.c', 'player_test.c', 'reload_test.c', 'scripted.c')
test_sources += files('exposure_test.c', 'overrun_test.c')
