library_sources += files('digits.c', 'fault.c', 'indent.c', 'number.c', 'parse.c', 'print.c', 'string.c')
