library_sources += files('component.c', 'constraints.c', 'links.c', 'solve.c')
