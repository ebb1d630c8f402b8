test_sources += files(
  'cast_test.c',
  'collide_mesh_test.c',
  'collide_test.c',
  'geometry_test.c',
  'mesh_test.c',
  'shapes_test.c',
)
