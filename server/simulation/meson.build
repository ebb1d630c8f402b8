server_sources += files('ending.c', 'moment.c', 'plugin_option.c', 'script_swap.c', 'simulation.c', 'watchdog.c')
