library_sources += files(
  'arena.c',
  'array.c',
  'buffer.c',
  'bytes.c',
  'error.c',
  'map.c',
  'memory.c',
  'text.c',
  'value.c',
  'value_check.c',
  'writer.c',
)
