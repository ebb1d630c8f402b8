test_sources += files(
  'cast_test.c',
  'collide_mesh_test.c',
  'collide_test.c',
  'determinism_test.c',
  'geometry_test.c',
  'heap.c',
  'mesh_test.c',
  'shapes_test.c',
)
