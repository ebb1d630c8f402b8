library_sources += files(
  'bytecode.c',
  'fault.c',
  'freeze.c',
  'library_base.c',
  'library_math.c',
  'library_string.c',
  'library_table.c',
  'modules.c',
  'operators.c',
  'order.c',
  'rewrite.c',
  'sandbox.c',
)
