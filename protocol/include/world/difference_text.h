// A difference between two states, as every tool prints it.

#ifndef WORLD_DIFFERENCE_TEXT_H
#define WORLD_DIFFERENCE_TEXT_H

#include <world/diff.h>

#define WORLD_DIFFERENCE_VALUE_BYTES 200 // a longer value is cut, and ends with "..."

// Appends one line, without its newline and without control characters. With names for the two sides:
//
//     entity 7 ("crate") transform.position.y: recorded 1.5, replayed 1.25
//
// With NULL for both, it ends "1.5 -> 1.25".
WORLD_API void world_difference_print(const world_difference *difference, const char *a_name, const char *b_name,
                                      world_buffer *out);

#endif
