server_sources += files('causes.c', 'history.c', 'portrait.c', 'story.c', 'witness.c')
