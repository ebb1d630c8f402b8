// What every other header needs: linkage, versions and the basic handles.

#ifndef WORLD_API_H
#define WORLD_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WORLD_API extern "C" __attribute__((visibility("default")))
#else
#define WORLD_API __attribute__((visibility("default")))
#endif

#define WORLD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define WORLD_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Ends a struct that callers allocate and later releases may add to. New members take its place, and zero then means
// what the struct meant without them. So start from zeroes, as an initialiser does. See docs/compatibility.md.
#define WORLD_RESERVED uint64_t reserved[4]

// The newest simulation behaviour that this library has. A change that alters any hash raises it.
#define WORLD_RULES 1

// A simulation. It belongs to one thread at a time; worlds share nothing.
typedef struct world world;

// Names a row of a table for good: an id is never given out twice, and fits a JSON number. Zero is none.
typedef uint64_t world_id;

// The id of a row of the entity table.
typedef world_id world_entity;

#define WORLD_MAX_INTEGER 9007199254740991 // 2^53 - 1
#define WORLD_MAX_ENTITIES 16777215        // alive at once; also the rows of any other table

// The release of the library, such as "0.1.0".
WORLD_API const char *world_version(void);

#endif
