test_sources += files('deeds.c', 'game.c', 'mayhem_test.c', 'onlooker.c')
