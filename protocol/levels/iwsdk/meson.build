library_sources += files('components.c', 'document.c', 'expand.c', 'nodes.c')
library_sources += files('pattern.c', 'physics.c', 'pose.c')
