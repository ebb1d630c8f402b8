#include "protocol/inputs_file.h"

#include <world/json.h>

#include "base/value.h"
#include "protocol/line_file.h"

static const char *const role_names[] = {
    [WORLD_ADMIN] = "admin", [WORLD_PLAYER] = "player", [WORLD_SPECTATOR] = "spectator", NULL};

enum { TICK, METHOD, PARAMS, PLAYER, ROLE };

static const world_field line_fields[] = {
    [TICK] = {.name = "tick", .type = WORLD_U64, .required = true},
    [METHOD] = {.name = "method", .type = WORLD_STRING, .required = true},
    [PARAMS] = {.name = "params", .type = WORLD_VALUE, .shape = WORLD_OBJECT},
    [PLAYER] = {.name = "player", .type = WORLD_STRING},
    [ROLE] = {.name = "role", .type = WORLD_ENUM, .choices = role_names},

    // Unused, so that a request can be pasted as it was sent.
    {.name = "id", .type = WORLD_VALUE},
    {.name = "jsonrpc", .type = WORLD_VALUE},
};

typedef struct reading {
    world *world;
    inputs_file *inputs;
    world_writer parsed;
} reading;

static world_role implied_role(const char *player)
{
    return player != NULL ? WORLD_PLAYER : WORLD_ADMIN;
}

static bool read_line(const char *text, size_t size, size_t line, void *context, world_error *error)
{
    reading *r = context;
    if (size == 1 && (text[0] == '[' || text[0] == '{')) {
        return world_error_set(error, WORLD_SYNTAX,
                               "each line must be one whole request, with no array around them; `jq -c` writes that");
    }
    world_value object = world_json_parse(text, size, &r->parsed, error);
    world_datum data[WORLD_COUNT(line_fields)];
    if (object.bytes == NULL || !value_expect(object, WORLD_OBJECT, error) ||
        !world_read_fields(NULL, (world_fields)WORLD_FIELDS(line_fields), object, data, error)) {
        return false;
    }
    if (data[TICK].number < 1) {
        return world_error_set(error, WORLD_INVALID, "tick: 0 is the loaded level; the first that takes inputs is 1");
    }
    if (world_find_command(r->world, data[METHOD].text) == NULL) {
        *error = *world_last_error(r->world);
        return false;
    }
    arena *memory = &r->inputs->memory;
    const char *player = world_value_text(data[PLAYER].given);
    world_request request = {
        .method = arena_copy_text(memory, data[METHOD].text),
        .params =
            value_is_nothing(data[PARAMS].given) ? (world_value){0} : arena_copy_value(memory, data[PARAMS].given),
        .player = arena_copy_text(memory, player),
        .role = value_is_nothing(data[ROLE].given) ? implied_role(player) : (world_role)data[ROLE].choice,
        .parsed = true,
    };
    inputs_file_entry entry = {.tick = (uint64_t)data[TICK].number, .line = line, .request = request};
    array_push(&r->inputs->entries, entry);
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const inputs_file_entry *a = left;
    const inputs_file_entry *b = right;
    if (a->tick != b->tick) {
        return a->tick < b->tick ? -1 : 1;
    }
    return (a->line > b->line) - (a->line < b->line);
}

bool inputs_file_read(const char *path, world *w, inputs_file *inputs, world_error *error)
{
    reading r = {.world = w, .inputs = inputs};
    bool good = line_file_read(path, read_line, &r, error);
    world_writer_free(&r.parsed);
    array_sort(&inputs->entries, compare_entries);
    return good;
}

void inputs_file_free(inputs_file *inputs)
{
    array_free(&inputs->entries);
    arena_free(&inputs->memory);
}

// A float's short digits would read back as another double, so it goes out as the double that the world was given.
static void describe_params(world_value params, world_writer *writer)
{
    world_writer canonical = {0};
    world_error ignored;
    bool converted = params.bytes != NULL && value_write_canonical(&canonical, params, &ignored);
    world_write_value(writer, "params", converted ? world_writer_value(&canonical) : params);
    world_writer_free(&canonical);
}

void inputs_file_describe(uint64_t tick, const world_request *input, world_writer *writer)
{
    world_write_object(writer, NULL);
    world_write_number(writer, "tick", (double)tick);
    world_write_text(writer, "method", input->method);
    describe_params(input->params, writer);
    if (input->player != NULL) {
        world_write_text(writer, "player", input->player);
    }
    if (input->role != implied_role(input->player)) {
        world_write_text(writer, "role", role_names[input->role]);
    }
    world_write_end(writer);
}
