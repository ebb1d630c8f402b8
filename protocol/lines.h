// Splits a stream of bytes into messages, one a line. A zeroed splitter is ready.
//
// Any web page can make a browser POST lines of JSON to a local port, so a stream that opens with an HTTP request
// line yields no line at all.

#ifndef PROTOCOL_LINES_H
#define PROTOCOL_LINES_H

#include <world/buffer.h>

enum { LINES_MAX_BYTES = 16 << 20 }; // of one line, without its ending

// What the first line has been so far.
typedef enum lines_opening {
    LINES_OPENING_BLANK,
    LINES_OPENING_WORD,
    LINES_OPENING_WORDS,
    LINES_OPENING_HTTP,
    LINES_OPENING_OTHER,
} lines_opening;

typedef struct lines {
    size_t max_bytes; // of a line, if not LINES_MAX_BYTES
    world_buffer buffer;
    size_t start;   // of the first line not yet taken
    size_t scanned; // there is no newline between `start` and this
    bool skipping;  // the rest of a line that was too long
    lines_opening opening;
    size_t version_matched; // how much of " HTTP/" the opening ends with
} lines;

typedef enum lines_status {
    LINES_NONE, // until more is fed
    LINES_LINE,
    LINES_TOO_LONG, // once for each such line, as soon as that is known
    LINES_HTTP,     // from then on
} lines_status;

void lines_feed(lines *splitter, const char *bytes, size_t size);

// The stream is over, so a last line needs no newline.
void lines_end(lines *splitter);

// The line has no BOM or ending, is not blank, and lasts until the next call on the splitter.
lines_status lines_next(lines *splitter, const char **text, size_t *size);

// How much has been fed that lines_next has not yet looked at.
size_t lines_waiting_bytes(const lines *splitter);

void lines_free(lines *splitter);

#endif
