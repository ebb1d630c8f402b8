// About how much memory the state takes: its pages, and the values that they hold. Caches and snapshots are left out.
// It depends on history, so no result may depend on it.

#ifndef STORE_WEIGH_H
#define STORE_WEIGH_H

#include "store/store.h"

// Visits every page that is in use, and every handle.
uint64_t store_weigh(store *self);

#endif
