test_sources += files('digits_test.c', 'json_test.c', 'level_file_test.c')
test_sources += files('iwsdk_test.c', 'lines_test.c', 'rpc_test.c')
test_sources += files('prepare_test.c')
test_sources += files('export_test.c')
test_sources += files('gltf_test.c')
test_sources += files('rig_test.c')
if lua.found()
  test_sources += files('stream_test.c')
endif
