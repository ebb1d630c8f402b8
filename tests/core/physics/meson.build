test_sources += files(
  'cast_test.c',
  'collide_mesh_test.c',
  'collide_test.c',
  'contact_test.c',
  'determinism_test.c',
  'experiment.c',
  'extremes_test.c',
  'geometry_test.c',
  'heap.c',
  'mechanics_test.c',
  'mesh_test.c',
  'shapes_test.c',
)
