// Each byte is scanned once however the stream is cut up, and the opening is judged as it arrives, so that it needs
// no memory however long it is.

#include "protocol/lines.h"

#include <string.h>

static const char http_version[] = " HTTP/";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

// What an HTTP method is made of (RFC 9110, section 5.6.2).
static bool is_token(char byte)
{
    return byte > ' ' && byte < 0x7F && strchr("\"(),/:;<=>?@[\\]{}", byte) == NULL;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static lines_opening open_further(lines *splitter, char byte)
{
    if (splitter->opening == LINES_OPENING_BLANK && (is_space(byte) || byte == '\n')) {
        return LINES_OPENING_BLANK;
    }
    if (splitter->opening != LINES_OPENING_WORDS && byte != ' ') {
        return is_token(byte) ? LINES_OPENING_WORD : LINES_OPENING_OTHER;
    }
    if (byte == '\n') {
        return LINES_OPENING_OTHER;
    }
    size_t *matched = &splitter->version_matched;
    *matched = byte == http_version[*matched] ? *matched + 1 : byte == ' ';
    return *matched == strlen(http_version) ? LINES_OPENING_HTTP : LINES_OPENING_WORDS;
}

void lines_feed(lines *splitter, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && splitter->opening < LINES_OPENING_HTTP; i++) {
        splitter->opening = open_further(splitter, bytes[i]);
    }
    world_buffer *buffer = &splitter->buffer;
    if (splitter->start > 0) {
        buffer->size -= splitter->start;
        memmove(buffer->bytes, buffer->bytes + splitter->start, buffer->size);
        splitter->scanned -= splitter->start;
        splitter->start = 0;
    }
    world_buffer_append(buffer, bytes, size);
}

void lines_end(lines *splitter)
{
    lines_feed(splitter, "\n", 1);
}

static size_t max_bytes_of(const lines *splitter)
{
    return splitter->max_bytes != 0 ? splitter->max_bytes : LINES_MAX_BYTES;
}

static lines_status judge_line(const lines *splitter, const char **text, size_t *size)
{
    if (*size > 0 && (*text)[*size - 1] == '\r') {
        --*size;
    }
    if (*size > max_bytes_of(splitter)) {
        return LINES_TOO_LONG;
    }
    size_t mark_size = strlen(byte_order_mark);
    if (*size >= mark_size && memcmp(*text, byte_order_mark, mark_size) == 0) {
        *text += mark_size;
        *size -= mark_size;
    }
    for (size_t i = 0; i < *size; i++) {
        if (!is_space((*text)[i])) {
            return LINES_LINE;
        }
    }
    return LINES_NONE;
}

static lines_status judge_unfinished_line(lines *splitter)
{
    size_t size = splitter->buffer.size - splitter->start;
    bool overflows = !splitter->skipping && size > max_bytes_of(splitter) + strlen("\r");
    splitter->skipping |= overflows;
    if (splitter->skipping || size == 0) {
        lines_free(splitter);
    }
    if (overflows && splitter->opening == LINES_OPENING_WORDS) {
        splitter->opening = LINES_OPENING_HTTP;
        return LINES_HTTP;
    }
    return overflows ? LINES_TOO_LONG : LINES_NONE;
}

lines_status lines_next(lines *splitter, const char **text, size_t *size)
{
    if (splitter->opening == LINES_OPENING_HTTP) {
        return LINES_HTTP;
    }
    const char *bytes = (const char *)splitter->buffer.bytes;
    while (lines_waiting_bytes(splitter) > 0) {
        const char *newline = memchr(bytes + splitter->scanned, '\n', lines_waiting_bytes(splitter));
        if (newline == NULL) {
            splitter->scanned = splitter->buffer.size;
            break;
        }
        *text = bytes + splitter->start;
        *size = (size_t)(newline - *text);
        splitter->start += *size + 1;
        splitter->scanned = splitter->start;
        lines_status status = splitter->skipping ? LINES_NONE : judge_line(splitter, text, size);
        splitter->skipping = false;
        if (status != LINES_NONE) {
            return status;
        }
    }
    return judge_unfinished_line(splitter);
}

size_t lines_waiting_bytes(const lines *splitter)
{
    return splitter->buffer.size - splitter->scanned;
}

void lines_free(lines *splitter)
{
    world_buffer_free(&splitter->buffer);
    splitter->buffer = (world_buffer){0};
    splitter->start = 0;
    splitter->scanned = 0;
}
