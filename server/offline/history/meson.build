server_sources += files('causes.c', 'history.c', 'origins.c', 'portrait.c', 'story.c', 'witness.c')
