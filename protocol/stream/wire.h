// The numbers and the rounding of the binary format, as docs/state-stream.md gives them.

#ifndef PROTOCOL_STREAM_WIRE_H
#define PROTOCOL_STREAM_WIRE_H

#include <math.h>
#include <stdint.h>

enum { WIRE_VERSION = 1 };
enum { WIRE_RESET = 1, WIRE_WHOLE = 2, WIRE_SEQ = 4 };

typedef enum wire_action { WIRE_END, WIRE_FRESH, WIRE_IDENTITY, WIRE_PUT, WIRE_CHANGE, WIRE_REMOVE } wire_action;

enum { WIRE_ACTION_BITS = 3 };
enum {
    WIRE_FORM_MASK = 7,
    WIRE_LONGEST_FORM = 6,
    WIRE_EXACT = 7,
    WIRE_ROTATION = 8,
    WIRE_SCALE = 16,
    WIRE_GAP_SHIFT = 5
};
enum { WIRE_TURN_BYTES = 5, WIRE_TURN_BITS = 12, WIRE_TURN_ZERO = 2047 };

// No lane of a unit quaternion but the largest can exceed the root of a half.
#define WIRE_TURN_STEP (0.7071067811865476 / WIRE_TURN_ZERO)

static inline unsigned wire_field_bits(unsigned form)
{
    return form * 8 / 3;
}

#endif
