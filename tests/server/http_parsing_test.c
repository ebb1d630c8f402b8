// The readers of HTTP and WebSocket, with no socket.

#include <criterion/criterion.h>
#include <string.h>

#include "server/http/handshake.h"
#include "server/http/reader.h"
#include "server/http/websocket.h"

#define BYTES(text) text, sizeof(text) - 1

static const char post[] = "POST /a%20b?x=1&world=w%31 HTTP/1.1\r\nEmpty:\r\nHost:  here \r\n"
                           "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1;x=y\r\nc\r\n0\r\nOrigin: late\r\n\r\n";

// "He", a ping, and "llo".
static const char fragments[] = "\x01\x82\1\1\1\1Id"
                                "\x89\x81\0\0\0\0p"
                                "\x80\x83\0\0\0\0llo";

static void read_request(http_reader *reader, const char *bytes, size_t size, size_t piece_bytes)
{
    for (size_t at = 0; at < size && reader->progress < HTTP_COMPLETE;) {
        at += http_reader_read(reader, bytes + at, size - at < piece_bytes ? size - at : piece_bytes);
    }
}

// What happened, such as "ping p;text Hello;". The caller frees it.
static world_buffer read_frames(const char *bytes, size_t size, size_t piece_bytes)
{
    world_buffer story = {0};
    websocket_reader reader = {.max_message_bytes = 5};
    for (size_t at = 0; at < size && reader.close_code == 0; at += piece_bytes) {
        reader.bytes = bytes + at;
        reader.size = size - at < piece_bytes ? size - at : piece_bytes;
        websocket_event event = websocket_read(&reader);
        for (; event == WEBSOCKET_MESSAGE || event == WEBSOCKET_PING; event = websocket_read(&reader)) {
            bool is_ping = event == WEBSOCKET_PING;
            world_buffer_print(&story, "%s %s;", is_ping ? "ping" : "text",
                               world_buffer_text(is_ping ? &reader.control : &reader.message));
        }
    }
    world_buffer_print(&story, "%d", reader.close_code);
    websocket_reader_free(&reader);
    return story;
}

static void assert_story(const char *bytes, size_t size, const char *expected)
{
    for (size_t piece_bytes = 1; piece_bytes <= size; piece_bytes++) {
        world_buffer story = read_frames(bytes, size, piece_bytes);
        cr_assert_str_eq(world_buffer_text(&story), expected);
        world_buffer_free(&story);
    }
}

Test(http_parsing, the_handshake_gives_the_answer_in_rfc_6455)
{
    cr_assert(handshake_key_is_valid("dGhlIHNhbXBsZSBub25jZQ=="));
    cr_assert_not(handshake_key_is_valid("c2hvcnQ="));
    handshake_proof proof = handshake_prove("dGhlIHNhbXBsZSBub25jZQ==");
    cr_assert_str_eq(proof.text, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
}

Test(http_parsing, a_request_reads_the_same_however_it_is_cut_up)
{
    for (size_t piece_bytes = 1; piece_bytes < sizeof post; piece_bytes++) {
        http_reader reader = {.max_body_bytes = 3};
        read_request(&reader, BYTES(post), piece_bytes);
        cr_assert_eq(reader.progress, HTTP_COMPLETE);
        cr_assert_str_eq(reader.request.path, "/a b");
        cr_assert_str_eq(http_header(&reader.request, "host"), "here");
        cr_assert_null(http_header(&reader.request, "Origin"));
        cr_assert_str_eq(world_buffer_text(&reader.body), "abc");
        char *name = http_query(&reader.request, "world");
        cr_assert_str_eq(name, "w1");
        free(name);
        http_reader_free(&reader);
    }
}

Test(http_parsing, frames_read_the_same_however_they_are_cut_up)
{
    assert_story(BYTES(fragments), "ping p;text Hello;0");
    assert_story(BYTES("\x81\x80\0\0\0\0\x88\x80\0\0\0\0"), "text ;1000");
    assert_story(BYTES("\x01\x81\0\0\0\0\xC3\x80\x81\0\0\0\0\xA9"), "text \xC3\xA9;0");
}

Test(http_parsing, each_broken_rule_of_websocket_has_its_close_code)
{
    assert_story(BYTES("\x81\x01x"), "1002");                              // unmasked
    assert_story(BYTES("\xC1\x81\0\0\0\0x"), "1002");                      // a reserved bit
    assert_story(BYTES("\x83\x81\0\0\0\0x"), "1002");                      // no such opcode
    assert_story(BYTES("\x80\x81\0\0\0\0x"), "1002");                      // nothing to continue
    assert_story(BYTES("\x01\x81\0\0\0\0x\x81\x81\0\0\0\0x"), "1002");     // a message within a message
    assert_story(BYTES("\x09\x80\0\0\0\0"), "1002");                       // a ping in fragments
    assert_story(BYTES("\x88\x82\0\0\0\0\x03\xED"), "1002");               // 1005 may not be sent
    assert_story(BYTES("\x82\x81\0\0\0\0x"), "1003");                      // binary
    assert_story(BYTES("\x81\x81\0\0\0\0\xFF"), "1007");                   // not UTF-8
    assert_story(BYTES("\x01\x83\0\0\0\0xyz\x80\x83\0\0\0\0xyz"), "1009"); // fragments add up
    assert_story(BYTES("\x81\xFF\x7F\0\0\0\0\0\0\0\0\0\0\0x"), "1009");    // refused before it has come
}

Test(http_parsing, any_one_wrong_byte_has_the_same_effect_whole_or_in_pieces)
{
    size_t differences = 0;
    for (size_t i = 0; i < 256 * (sizeof fragments - 1); i++) {
        char damaged[sizeof fragments];
        memcpy(damaged, fragments, sizeof damaged);
        damaged[i / 256] = (char)(i % 256);
        world_buffer whole = read_frames(BYTES(damaged), sizeof damaged);
        world_buffer cut = read_frames(BYTES(damaged), 1);
        differences += strcmp(world_buffer_text(&whole), world_buffer_text(&cut)) != 0;
        world_buffer_free(&whole);
        world_buffer_free(&cut);
    }
    cr_assert_eq(differences, 0);
}

Test(http_parsing, no_wrong_byte_gets_a_body_past_its_limit_or_a_path_without_its_slash)
{
    size_t faults = 0;
    for (size_t i = 0; i < 256 * (sizeof post - 1); i++) {
        char damaged[sizeof post];
        memcpy(damaged, post, sizeof damaged);
        damaged[i / 256] = (char)(i % 256);
        http_reader reader = {.max_body_bytes = 3};
        read_request(&reader, BYTES(damaged), 1 + i % 50);
        faults += reader.body.size > 3;
        if (reader.progress == HTTP_COMPLETE) {
            faults += reader.request.path[0] != '/' || http_header_count(&reader.request, "Origin") > 1;
        }
        http_reader_free(&reader);
    }
    cr_assert_eq(faults, 0);
}
