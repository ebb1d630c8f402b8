library_sources += files(
  'export.c',
  'gltf.c',
  'level_file.c',
  'prepare.c',
  'rig.c',
  'rig_export.c',
  'rig_keys.c',
  'rig_level.c',
  'rig_schemas.c',
  'script_files.c',
  'steps.c',
)
subdir('iwsdk')
