server_sources += files(
  'archive.c',
  'entrance.c',
  'founding.c',
  'listing.c',
  'manifest.c',
  'methods.c',
  'petition.c',
  'revival.c',
  'roster.c',
  'worker.c',
)
