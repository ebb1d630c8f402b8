server_sources += files('audience.c', 'log_interest.c', 'state_feed.c')
