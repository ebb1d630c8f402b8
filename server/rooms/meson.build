server_sources += files(
  'archive.c',
  'drain.c',
  'entrance.c',
  'founding.c',
  'listing.c',
  'methods.c',
  'petition.c',
  'public_url.c',
  'revival.c',
  'roster.c',
  'worker.c',
)
