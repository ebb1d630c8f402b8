// Commands drawn at random, from outside and from inside every kind of hook. Many are refused.

#ifndef TESTS_MAYHEM_H
#define TESTS_MAYHEM_H

#include "tests/dice.h"
#include "tests/support.h"

// deeds.c

typedef struct deed {
    world_request request;
    world_writer params; // the request's
} deed;

// Each seed has only some of the deeds, so that those meet often. The caller frees `params`.
deed deed_draw(uint64_t seed, dice *d);
deed deed_draw_read(dice *d);
deed deed_draw_level(dice *d);

// game.c

// In a tame game, code only keeps count. In the others it does deeds too, and factories fail.
bool game_is_tame(uint64_t seed);

// With its code, and no level.
world *game_make(uint64_t seed);

// Does a deed and frees it. Folds the result, or the error, into `digest`.
bool game_do(world *w, deed *todo, uint64_t *digest);

// A listener that folds the event into the digest that is its context.
void game_digest_event(world *w, const world_event *event, void *context);

// onlooker.c

// Looks at something, as a client or a debugger might.
void onlooker_look(world *w, dice *d);

// From now on it also looks from inside the ticks. `d` must outlive the world.
void onlooker_move_in(world *w, dice *d);

// Of all that can be read from a world.
uint64_t onlooker_digest(world *w);

#endif
