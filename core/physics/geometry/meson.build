library_sources += files(
  'cast.c',
  'hull.c',
  'mesh.c',
  'ray.c',
  'weld.c',
  'wrap.c',
  'distance.c',
  'shape.c',
)
