library_sources += files('check.c', 'compare.c', 'imports.c', 'lane.c', 'trace.c', 'ways.c')
