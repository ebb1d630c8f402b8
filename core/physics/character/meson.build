library_sources += files('character.c', 'component.c', 'mover.c', 'probe.c')
