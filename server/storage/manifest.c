#include "server/storage/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <world/json.h>
#include <world/schema.h>

#include "protocol/file.h"

enum { HASH_DIGITS = 16 };

static const char manifest_file[] = "world.json";
static const char *const statuses[] = {"running", "finished", "deleted", NULL};

enum { STATUS, CREATED, PARAMS, MAX_PLAYERS, EMPTY_SECONDS, TICK, HASH, RESULT };

static const world_field fields[] = {
    [STATUS] = {.name = "status", .type = WORLD_ENUM, .choices = statuses, .required = true},
    [CREATED] = {.name = "created", .type = WORLD_U64},
    [PARAMS] = {.name = "params", .type = WORLD_VALUE},
    [MAX_PLAYERS] = {.name = "maxPlayers", .type = WORLD_U32},
    [EMPTY_SECONDS] = {.name = "emptySeconds", .type = WORLD_F64, .max = MANIFEST_MAX_EMPTY_SECONDS},
    [TICK] = {.name = "tick", .type = WORLD_U64},
    [HASH] = {.name = "hash", .type = WORLD_STRING},
    [RESULT] = {.name = "result", .type = WORLD_VALUE},
};

void manifest_print(const manifest *self, world_buffer *text)
{
    world_writer writer = {0};
    world_write_object(&writer, NULL);
    world_write_text(&writer, fields[STATUS].name, statuses[self->status]);
    world_write_number(&writer, fields[CREATED].name, (double)self->created_ms);
    world_write_value(&writer, fields[PARAMS].name, world_writer_value(&self->params));
    world_write_number(&writer, fields[MAX_PLAYERS].name, self->max_players);
    if (self->has_empty_seconds) {
        world_write_number(&writer, fields[EMPTY_SECONDS].name, self->empty_seconds);
    }
    if (self->status == MANIFEST_FINISHED) {
        char hash[HASH_DIGITS + 1];
        snprintf(hash, sizeof hash, "%016" PRIx64, self->hash);
        world_write_number(&writer, fields[TICK].name, (double)self->tick);
        world_write_text(&writer, fields[HASH].name, hash);
        world_write_value(&writer, fields[RESULT].name, world_writer_value(&self->result));
    }
    world_write_end(&writer);
    world_json_print(world_writer_value(&writer), text);
    world_buffer_append(text, "\n", 1);
    world_writer_free(&writer);
}

bool manifest_save(const data_folder *folder, const char *world_name, const world_buffer *text, world_error *error)
{
    return data_folder_replace(folder, world_name, manifest_file, text, error);
}

static bool take_fields(world_value document, manifest *self, world_error *error)
{
    world_datum data[WORLD_COUNT(fields)];
    if (document.bytes == NULL || !world_read_fields(NULL, (world_fields)WORLD_FIELDS(fields), document, data, error)) {
        return false;
    }
    self->status = (manifest_status)data[STATUS].choice;
    self->created_ms = (uint64_t)data[CREATED].number;
    self->max_players = (uint32_t)data[MAX_PLAYERS].number;
    self->has_empty_seconds = data[EMPTY_SECONDS].given.bytes != NULL;
    self->empty_seconds = data[EMPTY_SECONDS].number;
    self->tick = (uint64_t)data[TICK].number;
    self->hash = data[HASH].given.bytes != NULL ? strtoull(data[HASH].text, NULL, 16) : 0;
    world_write_value(&self->params, NULL, data[PARAMS].given);
    world_write_value(&self->result, NULL, data[RESULT].given);
    return true;
}

bool manifest_read(const data_folder *folder, const char *world_name, manifest *self, world_error *error)
{
    char *path = data_folder_path(folder, world_name, manifest_file);
    world_buffer text = {0};
    world_writer parsed = {0};
    bool read = file_read_text(path, FILE_MAX_BYTES, &text, error) &&
                (take_fields(world_json_parse(world_buffer_text(&text), text.size, &parsed, error), self, error) ||
                 world_error_at(error, "%.300s", path));
    world_writer_free(&parsed);
    world_buffer_free(&text);
    free(path);
    return read;
}

void manifest_free(manifest *self)
{
    world_writer_free(&self->params);
    world_writer_free(&self->result);
}
