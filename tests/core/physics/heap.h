// A seeded heap of mixed bodies, and a hand that meddles with it, for the tests of determinism.

#ifndef TESTS_CORE_PHYSICS_HEAP_H
#define TESTS_CORE_PHYSICS_HEAP_H

#include "tests/support.h"

// Adds a floor and `count` tumbling bodies with the keys "b0", "b1" and so on.
void heap_fill(world *w, int count);

// Makes changes to those bodies that follow from the tick alone. It rests for a while in every few seconds, so that
// they can fall asleep.
void heap_meddle(world *w, int count);

#endif
