test_sources += files('pace_test.c', 'session_test.c')

# The parts of the program that need no loop.
test_sources += files('../../server/daemon/pace.c', '../../server/daemon/session.c')
