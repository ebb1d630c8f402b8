#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for realpath

#include "replays/parts.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "replays/replay.h"

enum { MAX_DIGITS = 18, WORD_DIGITS = 16 };

// Headers

void parts_write_word(world_writer *header, const char *key, uint64_t word)
{
    char digits[WORD_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, word);
    world_write_text(header, key, digits);
}

bool parts_read_word(world_value object, const char *key, uint64_t *word)
{
    const char *digits = world_value_text(world_value_get(object, key));
    if (digits != NULL) {
        *word = strtoull(digits, NULL, 16);
    }
    return digits != NULL;
}

static uint64_t read_count(world_value object, const char *key)
{
    double number = world_value_number(world_value_get(object, key));
    return number >= 0 && number <= (double)WORLD_MAX_INTEGER ? (uint64_t)number : 0;
}

void parts_write_link(world_writer *header, const parts_link *link)
{
    world_write_object(header, "previous");
    world_write_number(header, "end", (double)link->end);
    world_write_number(header, "keyframe", (double)link->keyframe);
    world_write_number(header, "keyframes", (double)link->keyframes);
    world_write_number(header, "number", (double)link->number);
    parts_write_word(header, "salt", link->salt);
    world_write_end(header);
}

parts_link parts_read_link(world_value header)
{
    world_value previous = world_value_get(header, "previous");
    parts_link link = {.number = read_count(previous, "number"),
                       .end = read_count(previous, "end"),
                       .keyframe = read_count(previous, "keyframe"),
                       .keyframes = read_count(previous, "keyframes")};
    parts_read_word(previous, "salt", &link.salt);
    return link;
}

uint64_t parts_set_aside_count(world_value header)
{
    return read_count(header, "setAside");
}

// Names

uint64_t parts_number(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    size_t digits = strspn(name, "0123456789");
    return digits <= MAX_DIGITS && text_equal(name + digits, ".replay") ? strtoull(name, NULL, 10) : 0;
}

uint64_t parts_highest_number(const char *folder)
{
    DIR *listing = opendir(folder);
    if (listing == NULL) {
        return 0;
    }
    uint64_t highest = 0;
    for (const struct dirent *entry = readdir(listing); entry != NULL; entry = readdir(listing)) {
        uint64_t number = parts_number(entry->d_name);
        highest = number > highest ? number : highest;
    }
    closedir(listing);
    return highest;
}

bool parts_is_folder(const char *path)
{
    struct stat status;
    return !text_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *parts_path(const char *folder, uint64_t number)
{
    world_buffer path = {0};
    world_buffer_print(&path, "%s/%06" PRIu64 ".replay", folder, number);
    return (char *)world_buffer_text(&path);
}

// Whether the second took over from the first, which has had nothing since but its end.
static bool is_succeeded_by(const char *first_path, const char *second_path)
{
    world_error ignored;
    world_replay *first = replay_open_header(first_path, &ignored);
    world_replay *second = first != NULL ? replay_open_header(second_path, &ignored) : NULL;
    parts_link link = second != NULL ? parts_read_link(second->info.header) : (parts_link){0};
    bool succeeded =
        link.number != 0 && link.salt == first->file.salt && first->file.size_bytes <= link.end + FORMAT_MARK_BYTES;
    world_replay_close(first);
    world_replay_close(second);
    return succeeded;
}

// A copy of the folder may have made a file of the link, and a crash may have come between a new part and its link.
char *parts_latest(const char *folder)
{
    world_buffer link = {0};
    world_buffer_print(&link, "%s/latest", folder);
    struct stat status;
    bool is_link = lstat(world_buffer_text(&link), &status) == 0 && S_ISLNK(status.st_mode);
    char *linked = is_link ? realpath(world_buffer_text(&link), NULL) : NULL;
    world_buffer_free(&link);
    uint64_t number = parts_highest_number(folder);
    char *highest = number > 0 ? parts_path(folder, number) : NULL;
    bool is_linked = linked != NULL && (highest == NULL || !is_succeeded_by(linked, highest));
    free(is_linked ? highest : linked);
    return is_linked ? linked : highest;
}

// Joining

static source_part describe(const world_replay *part, const parts_link *link)
{
    uint64_t hash = 0;
    return (source_part){.link = *link,
                         .first_tick = part->info.first_tick,
                         .started_ms = part->info.started_ms,
                         .begins_inside_tick = parts_read_word(part->info.header, "sealed", &hash),
                         .follows_set_aside = parts_set_aside_count(part->info.header) > 0};
}

// Only headers are read, so damage further in is found by whatever reads it. The replay takes on the part's header.
static bool add_previous(world_replay *replay, const char *folder, const parts_link *link, world_error *error)
{
    char *path = parts_path(folder, link->number);
    bool exists = access(path, F_OK) == 0;
    world_replay *part = exists ? replay_open_header(path, error) : NULL;
    free(path);
    world_replay_info *info = &replay->info;
    info->lacks_earlier_parts = part == NULL || part->file.salt != link->salt;
    if (!info->lacks_earlier_parts) {
        array_insert(&replay->file.parts, 0, describe(part, link));
        world_writer_clear(&replay->header);
        world_write_value(&replay->header, NULL, part->info.header);
        info->header = world_writer_value(&replay->header);
        info->first_tick = part->info.first_tick;
        info->started_ms = part->info.started_ms;
        info->keyframes += link->keyframes;
        info->earlier_bytes += part->file.size_bytes;
        info->parts++;
        replay->body_offset = part->body_offset;
    }
    bool is_sound = !exists || part != NULL;
    world_replay_close(part);
    return is_sound;
}

bool parts_join(world_replay *replay, const char *folder, world_error *error)
{
    source *file = &replay->file;
    parts_link last = {parts_number(replay->name), file->salt, UINT64_MAX, replay->last_keyframe_offset};
    if (last.number == 0 || last.number > SOURCE_MAX_PART_NUMBER) {
        return true;
    }
    array_push(&file->parts, describe(replay, &last));
    while (!replay->info.lacks_earlier_parts) {
        parts_link link = parts_read_link(replay->info.header);
        if (link.number == 0 || link.number >= file->parts.items[0].link.number) {
            break;
        }
        if (!add_previous(replay, folder, &link, error)) {
            return false;
        }
    }
    source_span_parts(file, folder);
    replay->body_offset += source_part_base(&file->parts.items[0]);
    replay->end_offset += file->base;
    replay->last_keyframe_offset += file->base;
    return replay_read_keyframe(replay, replay->last_keyframe_offset, &replay->last_keyframe, error);
}

// The oldest goes first, so that a crash leaves no part that the next pruning cannot reach.
bool parts_prune(const char *folder, uint64_t kept, world_error *error)
{
    world_replay *replay = world_replay_open(folder, error);
    bool pruned = replay != NULL;
    for (size_t i = 0; pruned && kept > 0 && i + kept < replay->file.parts.count; i++) {
        const source_part *part = &replay->file.parts.items[i];
        char *path = parts_path(folder, part->link.number);
        pruned = part[1].follows_set_aside || unlink(path) == 0 ||
                 world_error_set(error, WORLD_UNAVAILABLE, "%.300s: cannot remove it: %s", path, strerror(errno));
        free(path);
    }
    world_replay_close(replay);
    return pruned;
}
