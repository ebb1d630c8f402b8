test_sources += files(
  'collide_mesh_test.c',
  'collide_test.c',
)
