// Numbers as text, in the fewest digits that read back exactly, and of those the nearest. No locale is consulted.

#ifndef PROTOCOL_JSON_DIGITS_H
#define PROTOCOL_JSON_DIGITS_H

#include <stdint.h>

enum { DIGITS_MAX_BYTES = 32 };

// Each takes a finite number and room for DIGITS_MAX_BYTES, and returns the end of what it wrote. There is no NUL.
char *digits_of_integer(int64_t number, char *out);
char *digits_of_double(double number, char *out);

// The text gives this float both when read as one, and when read as a double and then narrowed.
char *digits_of_float(float number, char *out);

#endif
