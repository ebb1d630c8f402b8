server_sources += files('data_folder.c', 'ledger.c', 'manifest.c', 'rollover.c')
