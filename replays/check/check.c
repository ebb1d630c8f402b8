// Runs all the ways side by side, and compares each with the plain run a tick at a time. So memory does not grow with
// the length of the run, and the first difference ends it.

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <world/check.h>

#include "base/text.h"
#include "protocol/file.h"
#include "replays/check/imports.h"
#include "replays/check/lane.h"
#include "replays/check/trace.h"
#include "replays/source.h"

enum { WAY_COUNT = WORLD_CHECK_ROLLED_BACK + 1, READ_AHEAD_BYTES = 64 << 20, CLOCK_POLL_NS = 10000000 };

static const struct {
    const char *name, *phrase, *hint;
} ways[WAY_COUNT] = {
    [WORLD_CHECK_PLAIN] = {"plain", "in a plain run", "`worldd run` under a debugger or a sanitizer shows where"},
    [WORLD_CHECK_FULL_HASH] = {"full-hash", "with every page hashed",
                               "a write skipped its page's stamp: it used a pointer that was for reading, or one kept "
                               "from an earlier call"},
    [WORLD_CHECK_TWICE] = {"twice", "when run a second time",
                           "something outlasts a world or changes by itself: a static variable, rand(), a clock, an "
                           "address or uninitialised memory"},
    [WORLD_CHECK_SECOND_PROCESS] = {"second-process", "in a second process",
                                    "something depends on the process: an address or an order taken from addresses, "
                                    "a clock, or uninitialised memory"},
    [WORLD_CHECK_PORTABLE] = {"portable", "with vector code switched",
                              "vector and portable code disagree; if the writer is built in, that is a bug in worldd"},
    [WORLD_CHECK_RESTORED] = {"restored", "when restored into a fresh world",
                              "state is kept outside the world, as in a plug-in's context; move it into a component, "
                              "or a behaviour's or service's state"},
    [WORLD_CHECK_RECORDED] = {"recorded", "against the recorded hashes",
                              "the code has changed since the recording, or depends on the machine that made it; "
                              "`worldd replay` says more"},
    [WORLD_CHECK_ROLLED_BACK] = {"rolled-back", "when rolled back and made again",
                                 "a cache or a static variable remembers ticks that were undone"},
};

const char *world_check_way_name(world_check_way way)
{
    return (size_t)way < WAY_COUNT ? ways[way].name : "unknown";
}

static const char *subject_of(const world_check_def *def)
{
    return def->path != NULL ? def->path : "the world";
}

// Frees the buffer.
static void keep_text(char *to, size_t size, world_buffer *text)
{
    snprintf(to, size, "%s", world_buffer_text(text));
    text_mend(to);
    world_buffer_free(text);
}

static void refuse(world_check_result *result, bytes_reader why)
{
    world_buffer text = {0};
    world_buffer_append(&text, why.at, (size_t)(why.end - why.at));
    *result = (world_check_result){.outcome = WORLD_CHECK_UNUSABLE, .hint = ""};
    keep_text(result->message, sizeof result->message, &text);
}

static void describe_write(const world_check_result *result, world_buffer *text)
{
    if (result->entity != 0) {
        world_buffer_print(text, "  entity:   %" PRIu64, result->entity);
        if (result->entity_name[0] != 0) {
            world_buffer_print(text, " (\"%s\")", result->entity_name);
        }
        world_buffer_print(text, "\n");
    }
    world_buffer_print(text, "  property: %s\n  expected: %s\n  actual:   %s\n  writer:   %s\n", result->property,
                       result->expected, result->actual, result->writer);
}

static void report(const world_check_def *def, world_check_way way, const frame *plain, const frame *other,
                   world_check_result *result)
{
    bool differed = other->header.kind != FRAME_DIED && other->header.kind != FRAME_FAILED;
    *result = (world_check_result){.outcome = differed ? WORLD_CHECK_DIFFERED : WORLD_CHECK_CRASHED,
                                   .way = way,
                                   .tick = plain->header.tick,
                                   .hash = plain->header.hash,
                                   .hint = ways[way].hint};
    world_buffer text = {0};
    world_buffer_print(&text, "%s: tick %" PRIu64 " %s %s\n", subject_of(def), result->tick,
                       differed ? "differs" : "fails", ways[way].phrase);
    if (other->header.kind == FRAME_TICK && way != WORLD_CHECK_RECORDED) {
        trace_compare(plain->body, other->body, result);
    }
    if (result->property[0] != 0) {
        describe_write(result, &text);
    } else if (other->header.kind == FRAME_TICK) {
        world_buffer_print(&text, "  hashes:   %016" PRIx64 " and %016" PRIx64 "\n", result->hash, other->header.hash);
    } else if (other->header.body_bytes > 0) {
        world_buffer_print(&text, "  cause:    %.*s\n", (int)other->header.body_bytes, (const char *)other->body.at);
    }
    if (way == WORLD_CHECK_SECOND_PROCESS && result->tick == 0 && def->command != NULL && def->setup != NULL) {
        result->hint = "the first world_check that `command` makes is not this one; or else loading depends on an "
                       "address, a clock or uninitialised memory";
    }
    world_buffer_print(&text, "  hint:     %s", result->hint);
    keep_text(result->message, sizeof result->message, &text);
}

static bool agrees(const frame *plain, const frame *other)
{
    return other->header.kind == FRAME_TICK && other->header.hash == plain->header.hash && !other->header.skipped_stamp;
}

// Two ways run code sooner than a real run would: a static counter goes wrong early in ticks that are made twice, and
// a crash in the first of two runs has no tick. What they find stands only if no other way finds anything.
static bool is_provisional(world_check_way way, const frame *other)
{
    return way == WORLD_CHECK_ROLLED_BACK || (way == WORLD_CHECK_TWICE && other->header.kind != FRAME_TICK);
}

static bool others_agree(const world_check_def *def, lane *lanes, const frame *plain, world_check_result *result)
{
    bool agreed = true;
    for (world_check_way way = WORLD_CHECK_PLAIN + 1; (size_t)way < WAY_COUNT; way++) {
        frame other = lanes[way].pipe != NULL ? lane_next(&lanes[way]) : *plain;
        if (agrees(plain, &other) || (!agreed && is_provisional(way, &other))) {
            continue;
        }
        // With its stamps in order, that way was only one more process, and a later way may say more.
        if (way == WORLD_CHECK_FULL_HASH && !other.header.skipped_stamp) {
            report(def, WORLD_CHECK_SECOND_PROCESS, plain, &other, result);
            agreed = false;
        } else if (way == WORLD_CHECK_RECORDED && other.header.kind == FRAME_FAILED) {
            refuse(result, other.body);
            return false;
        } else if (is_provisional(way, &other)) {
            report(def, way, plain, &other, result);
            lane_stop(&lanes[way]);
        } else if (agreed || way <= WORLD_CHECK_SECOND_PROCESS) {
            report(def, way, plain, &other, result);
            return false;
        }
    }
    return agreed;
}

static void compare_lanes(const world_check_def *def, lane *lanes, world_check_result *result)
{
    frame_header last = {0};
    uint64_t next_tick = 0;
    frame plain = lane_next(&lanes[WORLD_CHECK_PLAIN]);
    for (; plain.header.kind == FRAME_TICK; plain = lane_next(&lanes[WORLD_CHECK_PLAIN])) {
        if (!others_agree(def, lanes, &plain, result)) {
            return;
        }
        last = plain.header;
        next_tick = last.tick + 1;
        if (def->progress != NULL) {
            def->progress(last.tick, last.last_tick, def->context);
        }
    }
    if (plain.header.kind == FRAME_FAILED) {
        refuse(result, plain.body);
    } else if (plain.header.kind != FRAME_END) {
        report(def, WORLD_CHECK_PLAIN, &(frame){.header = {.tick = next_tick, .hash = last.hash}}, &plain, result);
    } else if (result->outcome == WORLD_CHECK_PASSED) {
        result->tick = last.tick;
        result->hash = last.hash;
        world_buffer text = {0};
        world_buffer_print(&text, "%s: the same in every way to tick %" PRIu64 ", with hash %016" PRIx64,
                           subject_of(def), last.tick, last.hash);
        keep_text(result->message, sizeof result->message, &text);
    }
}

// Runs that go side by side would read the same second from the clock.
static void outwait_clock(lane *plain)
{
    lane_read_ahead(plain, READ_AHEAD_BYTES);
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    for (time_t start = time(NULL), seen = start; seen == start || seen == now.tv_sec; seen = time(NULL)) {
        nanosleep(&(struct timespec){.tv_nsec = CLOCK_POLL_NS}, NULL);
    }
}

static bool start_lanes(const world_check_def *def, bool reads_clock, lane *lanes, world_error *error)
{
    for (world_check_way way = WORLD_CHECK_PLAIN; (size_t)way < WAY_COUNT; way++) {
        bool is_due =
            way != WORLD_CHECK_SECOND_PROCESS && (way != WORLD_CHECK_RECORDED || source_is_recording(def->path));
        if (is_due && !lane_start(&lanes[way], def, way, error)) {
            return false;
        }
    }
    if (reads_clock) {
        outwait_clock(&lanes[WORLD_CHECK_PLAIN]);
    }
    return lane_start(&lanes[WORLD_CHECK_SECOND_PROCESS], def, WORLD_CHECK_SECOND_PROCESS, error);
}

// Whatever else is wrong with a file, its reader says.
static bool can_be_read_again(const char *path, world_error *error)
{
    struct stat status;
    bool is_stream =
        path != NULL &&
        (text_equal(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)));
    return !is_stream ||
           world_error_set(error, WORLD_INVALID, "%.300s: a check reads it several times, so save it to a file first",
                           file_name(path));
}

static void fail_for_warnings(const world_check_def *def, world_check_result *result)
{
    result->outcome = WORLD_CHECK_WARNED;
    result->hint = "it is the same in every way here, but may not be on another machine or another day";
    world_buffer text = {0};
    world_buffer_print(&text, "%s: the check is strict, and has warnings\n", subject_of(def));
    for (const char *rest = result->warnings; *rest != 0;) {
        size_t size = strcspn(rest, "\n");
        world_buffer_print(&text, "  cause:    %.*s\n", (int)size, rest);
        rest += size + (rest[size] != 0);
    }
    world_buffer_print(&text, "  hint:     %s", result->hint);
    keep_text(result->message, sizeof result->message, &text);
}

bool world_check(const world_check_def *def, world_check_result *result)
{
    lane_serve_if_asked(def);
    *result = (world_check_result){.hint = ""};
    world_buffer warnings = {0};
    bool reads_clock = def->outwait_clock;
    for (const char *const *path = def->plugins; path != NULL && *path != NULL; path++) {
        reads_clock |= imports_warn(*path, &warnings);
    }
    lane lanes[WAY_COUNT] = {0};
    world_error error;
    if (can_be_read_again(def->path, &error) && can_be_read_again(def->inputs, &error) &&
        start_lanes(def, reads_clock, lanes, &error)) {
        compare_lanes(def, lanes, result);
    } else {
        refuse(result, bytes_reader_of(error.message, strlen(error.message)));
    }
    for (size_t way = 0; way < WAY_COUNT; way++) {
        lane_stop(&lanes[way]);
    }
    keep_text(result->warnings, sizeof result->warnings, &warnings);
    if (def->strict && result->outcome == WORLD_CHECK_PASSED && result->warnings[0] != 0) {
        fail_for_warnings(def, result);
    }
    return result->outcome == WORLD_CHECK_PASSED;
}
