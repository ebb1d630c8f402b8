// The part of <world/difference_text.h> that reports use for what is no field, such as two inputs.

#ifndef PROTOCOL_DIFFERENCE_TEXT_H
#define PROTOCOL_DIFFERENCE_TEXT_H

#include <world/difference_text.h>

// Appends only what follows the colon of world_difference_print's line.
void difference_print_values(world_value a, world_value b, const char *a_name, const char *b_name, world_buffer *out);

#endif
