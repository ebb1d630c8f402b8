library_sources += files(
  'accessors.c',
  'animations.c',
  'buffers.c',
  'container.c',
  'members.c',
  'meshes.c',
  'model.c',
  'nodes.c',
  'pose.c',
)
