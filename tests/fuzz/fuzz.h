// What the libFuzzer targets share. `scripts/soak fuzz` builds them, seeds them and runs them.

#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <world/world.h>

#include "base/memory.h"

// libFuzzer's own names
int LLVMFuzzerInitialize(const int *count, char **const *arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

// Each target defines this. Whatever the bytes, it must return, leak nothing and break no invariant.
void fuzz_one(const uint8_t *bytes, size_t size);

// Scripts get little time in it, so that an endless loop costs little.
world *fuzz_world(void);

// Makes a few ticks and streams them. Then the world must be valid, and go on as a copy of it does.
void fuzz_play(world *w);

// A mutator. If the bytes are JSON it mostly changes one value, so that the result gets past the parser.
size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t room, unsigned seed);

// Ends a mutator, and frees the mutant. If that is empty or too large, libFuzzer changes the bytes instead.
size_t fuzz_take_mutant(world_buffer *mutant, uint8_t *bytes, size_t size, size_t room);

// Gives the JSON mutator the words of a libFuzzer dictionary.
void fuzz_read_words(const char *path);

#endif
