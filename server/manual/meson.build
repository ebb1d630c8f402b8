server_sources += files('bash.c', 'completion.c', 'fish.c', 'manual.c', 'shells.c', 'zsh.c')
