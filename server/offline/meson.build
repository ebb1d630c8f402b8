server_sources += files('convert.c', 'files.c', 'info.c', 'outputs.c', 'replay.c', 'run.c')
server_sources += files('diff.c', 'differences.c', 'repair.c', 'saved_scripts.c')
subdir('history')
server_sources += files('check.c', 'check_report.c')
