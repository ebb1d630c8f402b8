server_sources += files(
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
