// What players send: how actions are written, and who may speak for whom.

#include <inttypes.h>

#include "base/value.h"
#include "runtime/input.h"
#include "store/field.h"

static bool check_action_name(const char *name, world_error *error)
{
    if (strlen(name) > WORLD_MAX_ACTION_BYTES) {
        return world_error_set(error, WORLD_LIMIT, "a name has %zu bytes; the limit is %d", strlen(name),
                               WORLD_MAX_ACTION_BYTES);
    }
    return (name[0] != 0 && strchr(name, '\n') == NULL) ||
           world_error_set(error, WORLD_INVALID, "a name cannot be empty or hold a newline");
}

static bool read_action(world_value given, world_vec3 *value, world_error *error)
{
    world_shape shape = world_value_shape(given);
    if (shape == WORLD_NULL || shape == WORLD_BOOLEAN) {
        *value = (world_vec3){world_value_boolean(given) ? 1 : 0, 0, 0};
        return true;
    }
    size_t lanes = shape == WORLD_ARRAY ? world_value_count(given) : 3;
    if (shape == WORLD_TEXT || (lanes != 2 && lanes != 3)) {
        return world_error_set(error, WORLD_INVALID, "expected true, false, a number, or an array of 2 or 3 numbers");
    }
    world_field field = {.type = lanes == 2 ? WORLD_VEC2 : WORLD_VEC3, .min = -WORLD_MAX_AXIS, .max = WORLD_MAX_AXIS};
    field.type = shape == WORLD_NUMBER ? WORLD_F32 : field.type;
    world_datum datum = {.lanes = {0}};
    if (!field_read(NULL, &field, given, &datum, error)) {
        return false;
    }
    *value = shape == WORLD_NUMBER ? (world_vec3){(float)datum.number, 0, 0} : datum.vec3;
    return true;
}

bool input_read_changes(world_value actions, input_changes *wanted, world_error *error)
{
    wanted->count = 0;
    if (!value_is_nothing(actions) && !value_expect(actions, WORLD_OBJECT, error)) {
        return false;
    }
    WORLD_EACH_ITEM(actions, action) {
        if (wanted->count == WORLD_MAX_INPUT_ACTIONS) {
            return world_error_set(error, WORLD_LIMIT, "an input has %d at most", WORLD_MAX_INPUT_ACTIONS);
        }
        if (!check_action_name(action.key, error)) {
            return false;
        }
        if (!read_action(action.value, &wanted->values[wanted->count], error)) {
            return world_error_within(error, "%s", action.key);
        }
        wanted->names[wanted->count++] = action.key;
    }
    return true;
}

enum { INPUT_ACTIONS, INPUT_TICK, INPUT_PLAYER };

static const world_field input_params[] = {
    [INPUT_ACTIONS] = {"actions", WORLD_VALUE, "By name: true or false, a number, or an array of 2 or 3 numbers.",
                       .shape = WORLD_OBJECT, .required = true},
    [INPUT_TICK] = {"tick", WORLD_U64, "A later tick to take effect in. One that has passed means the next."},
    [INPUT_PLAYER] = {"player", WORLD_STRING, "For admins: whose input it is."},
};

// NULL if the caller may not speak for the player that was named.
static const char *player_meant(world *w, const world_invocation *call, const char *named)
{
    if (text_or_empty(named)[0] == 0 || text_equal(named, call->player)) {
        return call->player;
    }
    if (call->role != WORLD_ADMIN) {
        world_fail(w, WORLD_FORBIDDEN, "player: only admins may name another player");
        return NULL;
    }
    return entity_check_name(named, &w->error) || world_error_within(&w->error, "player") ? named : NULL;
}

static bool run_input(world *w, const world_invocation *call)
{
    const char *player = player_meant(w, call, call->params[INPUT_PLAYER].text);
    uint64_t now = runtime_current_tick(w);
    uint64_t tick = (uint64_t)call->params[INPUT_TICK].number;
    if (player == NULL) {
        return false;
    }
    if (tick > now + WORLD_MAX_INPUT_AHEAD) {
        return world_fail(w, WORLD_LIMIT, "tick: %" PRIu64 " is more than %d ahead of the next tick, %" PRIu64, tick,
                          WORLD_MAX_INPUT_AHEAD, now);
    }
    if (tick > now) {
        // A write's result names the tick in which it takes effect.
        world_writer_clear(call->result);
        world_write_object(call->result, NULL);
        world_write_number(call->result, "tick", (double)tick);
    }
    return input_offer(w, player, call->params[INPUT_ACTIONS].value, tick);
}

static bool run_release(world *w, const world_invocation *call)
{
    const char *player = player_meant(w, call, call->params[0].text);
    return player != NULL && world_release_input(w, player);
}

void input_commands_install(world *w)
{
    static const world_command_def commands[] = {
        {"input", "Sets a player's buttons and axes, which are held until changed.", WORLD_FIELDS(input_params),
         WORLD_PLAYER, .writes = true, .run = run_input},
        {"releaseInput",
         "Releases all that a player holds, or has asked for ahead.",
         {&input_params[INPUT_PLAYER], 1},
         WORLD_PLAYER,
         .writes = true,
         .run = run_release},
    };
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
}
