library_sources += files(
  'blob.c',
  'column.c',
  'entity.c',
  'field.c',
  'field_read.c',
  'field_write.c',
  'frozen.c',
  'hash.c',
  'index.c',
  'kernels.c',
  'query.c',
  'schema.c',
  'snapshot.c',
  'snapshot_bytes.c',
  'snapshot_delta.c',
  'store.c',
  'table.c',
  'type.c',
  'validate.c',
  'weigh.c',
)

if host_machine.cpu_family() == 'x86_64'
  library_variants += static_library(
    'kernels-avx2',
    'kernels.c',
    c_args: ['-mavx2', '-DKERNELS_AVX2'],
    include_directories: includes,
    dependencies: xxhash,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif
