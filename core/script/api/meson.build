library_sources += files(
  'api.c',
  'component.c',
  'entity.c',
  'field.c',
  'input.c',
  'key.c',
  'lanes.c',
  'log.c',
  'physics.c',
  'player.c',
  'quaternion.c',
  'sketch.c',
  'splice.c',
  'transform.c',
  'value_push.c',
  'value_write.c',
  'vector.c',
  'view.c',
  'world.c',
)

install_data('world.lua', install_dir: get_option('datadir') / 'worldd/lua')
