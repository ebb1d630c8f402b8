library_sources += files(
  'asset_file.c',
  'json.c',
  'model.c',
  'text.c',
)
