// A stream gives the same lines however it is cut up.

#include <criterion/criterion.h>
#include <string.h>

#include "protocol/lines.h"

// Returns false once the stream has turned out to be HTTP.
static bool take_lines(lines *splitter, world_buffer *taken)
{
    const char *text = NULL;
    size_t size = 0;
    for (lines_status status; (status = lines_next(splitter, &text, &size)) != LINES_NONE;) {
        if (status != LINES_LINE) {
            world_buffer_print(taken, "%s|", status == LINES_HTTP ? "<http>" : "<long>");
        } else if (size > 100) {
            world_buffer_print(taken, "<%zu>|", size);
        } else {
            world_buffer_print(taken, "%.*s|", (int)size, text);
        }
        if (status == LINES_HTTP) {
            return false;
        }
    }
    return true;
}

static void assert_in_pieces(const char *stream, size_t piece_bytes, const char *expected)
{
    lines splitter = {0};
    world_buffer taken = {0};
    size_t size = strlen(stream);
    bool going = true;
    for (size_t at = 0; at < size && going; at += piece_bytes) {
        lines_feed(&splitter, stream + at, size - at < piece_bytes ? size - at : piece_bytes);
        going = take_lines(&splitter, &taken);
    }
    if (going) {
        lines_end(&splitter);
        take_lines(&splitter, &taken);
    }
    cr_assert_str_eq(world_buffer_text(&taken), expected);
    world_buffer_free(&taken);
    lines_free(&splitter);
}

static void assert_lines(const char *stream, const char *expected)
{
    for (size_t piece_bytes = 1; piece_bytes <= strlen(stream); piece_bytes++) {
        assert_in_pieces(stream, piece_bytes, expected);
    }
}

Test(lines, marks_endings_and_blank_lines_are_dropped)
{
    assert_lines("\xEF\xBB\xBF{1}\r\n\n \t\r\n{2}\n{3}", "{1}|{2}|{3}|");
}

Test(lines, only_an_opening_request_line_is_http)
{
    assert_lines("POST / HTTP/1.1\r\n\r\n{}\n", "<http>|");
    assert_lines("\r\nM-search *  HTTP/2.0\n{}\n", "<http>|");
    assert_lines("hello there\nGET / HTTP/1.1\n", "hello there|GET / HTTP/1.1|");
    assert_lines("{\"a\":\"GET / HTTP/1.1\"}\n", "{\"a\":\"GET / HTTP/1.1\"}|");
}

static void assert_long_line(const char *head, int filler_bytes, const char *tail, const char *expected)
{
    world_buffer stream = {0};
    world_buffer_print(&stream, "%s", head);
    memset(world_buffer_reserve(&stream, (size_t)filler_bytes), 'x', (size_t)filler_bytes);
    stream.size += (size_t)filler_bytes;
    world_buffer_print(&stream, "%s", tail);
    assert_in_pieces(world_buffer_text(&stream), 65536, expected);
    world_buffer_free(&stream);
}

Test(lines, a_line_past_the_limit_is_reported_once_and_skipped)
{
    assert_long_line("{", LINES_MAX_BYTES - 1, "\r\n{}\n", "<16777216>|{}|");
    assert_long_line("{", LINES_MAX_BYTES, "\n{}\n", "<long>|{}|");
    assert_long_line("{", 3 * LINES_MAX_BYTES, "\n{}\n", "<long>|{}|");
}

Test(lines, a_request_line_is_http_however_long)
{
    assert_long_line("GET /", LINES_MAX_BYTES + 100000, " HTTP/1.1\r\n{}\n", "<http>|");
    assert_long_line("", LINES_MAX_BYTES + 100000, " / HTTP/1.1\r\n{}\n", "<long>|<http>|");
}
