subdir('api')
subdir('sandbox')
library_sources += files('calls.c', 'commands.c', 'events.c', 'exposure.c', 'fields.c', 'methods.c', 'module.c', 'program.c')
library_sources += files('script.c', 'self.c', 'sources.c', 'spelling.c')
