server_sources += files(
  'audience.c',
  'caller.c',
  'data_folder.c',
  'host.c',
  'ledger.c',
  'methods.c',
  'pace.c',
  'queue.c',
  'room.c',
  'serve.c',
  'session.c',
  'waker.c',
)
