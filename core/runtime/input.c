// An action in use is a row. Its edges are the ticks in which they last happened, so they end without being cleared.
//
// An input for a later tick waits in a table of its own. It takes its actions' rows at once, so that no limit can
// refuse it after it has been accepted.

#include "runtime/input.h"

#include <world/service.h>

#include "base/memory.h"
#include "runtime/callback.h"
#include "store/index.h"

enum { ACTION_KEY, ACTION_PLAYER, ACTION_VALUE, ACTION_PRESSED, ACTION_RELEASED, ACTION_KEPT };

static const world_field action_fields[] = {
    [ACTION_KEY] = {"key", WORLD_STRING, "The action's name, a newline, and the player's.", .read_only = true},
    [ACTION_PLAYER] = {"player", WORLD_STRING, .read_only = true},
    [ACTION_VALUE] = {"value", WORLD_VEC3, .read_only = true},
    [ACTION_PRESSED] = {"pressed", WORLD_U64, .read_only = true},
    [ACTION_RELEASED] = {"released", WORLD_U64, .read_only = true},
    [ACTION_KEPT] = {"kept", WORLD_U64, "The last tick that a waiting input needs the row for.", .read_only = true},
};

enum { WAITING_ORDER = CALLBACK_ORDER, WAITING_PLAYER, WAITING_TICK, WAITING_ACTIONS };

static const world_field waiting_fields[] = {
    [WAITING_ORDER] = {"order", WORLD_U64, .read_only = true},
    [WAITING_PLAYER] = {"player", WORLD_STRING, .read_only = true},
    [WAITING_TICK] = {"tick", WORLD_U64, .read_only = true},
    [WAITING_ACTIONS] = {"actions", WORLD_VALUE, .read_only = true},
};

static const world_field player_fields[] = {{"name", WORLD_STRING, .read_only = true}};

typedef struct input {
    world_schema *actions;
    world_schema *waiting;
    world_schema *players; // the named ones that have a row in `actions`
} input;

typedef char action_key[WORLD_MAX_ACTION_BYTES + WORLD_MAX_NAME_BYTES + 2];

static input *input_of(const world *w)
{
    return runtime_state_of(w, &input_module);
}

// Reading

static bool is_down(world_vec3 value)
{
    return value.x != 0 || value.y != 0 || value.z != 0;
}

static bool write_key(action_key key, const char *player, const char *action)
{
    size_t action_bytes = strlen(action);
    size_t player_bytes = strlen(player);
    if (action_bytes > WORLD_MAX_ACTION_BYTES || player_bytes > WORLD_MAX_NAME_BYTES) {
        return false;
    }
    memcpy(key, action, action_bytes + 1);
    key[action_bytes] = '\n';
    memcpy(key + action_bytes + 1, player, player_bytes + 1);
    return true;
}

// NO_SLOT if there is none, and any column reads as zero there.
static size_t find_action(const input *self, const char *player, const char *action)
{
    action_key key;
    bool may_exist = self->actions->count > 0 && write_key(key, text_or_empty(player), text_or_empty(action));
    return may_exist ? index_next_text(&self->actions->columns[ACTION_KEY], key, 0) : NO_SLOT;
}

// For `actions` and `waiting` alike.
static size_t next_of_player(world_schema *rows, const char *player, size_t from)
{
    _Static_assert((int)ACTION_PLAYER == (int)WAITING_PLAYER, "one field serves both tables");
    column *names = &rows->columns[ACTION_PLAYER];
    if (player[0] != 0) {
        return index_next_text(names, player, from);
    }
    // Empty text is in no index.
    size_t slot = schema_next(rows, from);
    while (slot != NO_SLOT && column_text(names, slot)[0] != 0) {
        slot = schema_next(rows, slot + 1);
    }
    return slot;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `slot` is declared here
#define EACH_OF_PLAYER(rows, player, slot)                                                                             \
    for (size_t slot = next_of_player(rows, player, 0); slot != NO_SLOT; slot = next_of_player(rows, player, slot + 1))
// NOLINTEND(bugprone-macro-parentheses)

static size_t count_of_player(world_schema *rows, const char *player)
{
    size_t count = 0;
    EACH_OF_PLAYER(rows, player, slot) {
        count++;
    }
    return count;
}

world_vec3 world_input_vector(world *w, const char *player, const char *action)
{
    const input *self = input_of(w);
    size_t slot = find_action(self, player, action);
    return COLUMN_GET(&self->actions->columns[ACTION_VALUE], world_vec3, slot);
}

float world_input_axis(world *w, const char *player, const char *action)
{
    return world_input_vector(w, player, action).x;
}

bool world_input_down(world *w, const char *player, const char *action)
{
    return is_down(world_input_vector(w, player, action));
}

static bool has_edge(world *w, const char *player, const char *action, size_t edge)
{
    const input *self = input_of(w);
    size_t slot = find_action(self, player, action);
    return COLUMN_GET(&self->actions->columns[edge], uint64_t, slot) == runtime_current_tick(w);
}

bool world_input_pressed(world *w, const char *player, const char *action)
{
    return has_edge(w, player, action, ACTION_PRESSED);
}

bool world_input_released(world *w, const char *player, const char *action)
{
    return has_edge(w, player, action, ACTION_RELEASED);
}

// Checking

static bool check_room(world *w, const input *self, const char *player, const input_changes *wanted, bool is_ahead)
{
    if (is_ahead && count_of_player(self->waiting, player) >= WORLD_MAX_INPUT_WAITING) {
        return world_fail(w, WORLD_LIMIT, "a player may have %d inputs waiting for later ticks at most",
                          WORLD_MAX_INPUT_WAITING);
    }
    size_t fresh = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        fresh += (is_ahead || is_down(wanted->values[i])) && find_action(self, player, wanted->names[i]) == NO_SLOT;
    }
    if (fresh == 0) {
        return true;
    }
    size_t used = count_of_player(self->actions, player);
    if (used == 0 && player[0] != 0 && self->players->count >= WORLD_MAX_INPUT_PLAYERS) {
        return world_fail(w, WORLD_LIMIT, "%d players may hold input at most", WORLD_MAX_INPUT_PLAYERS);
    }
    return used + fresh <= WORLD_MAX_INPUT_ACTIONS ||
           world_fail(w, WORLD_LIMIT, "a player may have %d actions in use at most; this would make %zu",
                      WORLD_MAX_INPUT_ACTIONS, used + fresh);
}

// Changing

static size_t add_action(input *self, const char *player, const char *action)
{
    action_key key;
    size_t slot = write_key(key, player, action) ? table_add(self->actions->table, NULL) : NO_SLOT;
    if (slot == NO_SLOT) {
        return NO_SLOT;
    }
    column_write_text(&self->actions->columns[ACTION_KEY], slot, key);
    column_write_text(&self->actions->columns[ACTION_PLAYER], slot, player);
    bool is_new = player[0] != 0 && index_next_text(self->players->columns, player, 0) == NO_SLOT;
    size_t row = is_new ? table_add(self->players->table, NULL) : NO_SLOT;
    if (row != NO_SLOT) {
        column_write_text(self->players->columns, row, player);
    }
    return slot;
}

static const world_field edge_data[] = {
    {"action", WORLD_STRING, "Its name.", .required = true},
    {"player", WORLD_STRING, "Whose it is; empty for a caller without a name.", .required = true},
};

static const event_def pressed_event = {"input:pressed", "An action has gone down. The whole input is set by then.",
                                        WORLD_FIELDS(edge_data)};
static const event_def released_event = {"input:released", "An action has gone up. The whole input is set by then.",
                                         WORLD_FIELDS(edge_data)};

static void announce(world *w, const char *player, const char *action, world_vec3 value)
{
    const event_def *event = is_down(value) ? &pressed_event : &released_event;
    world_writer data = {0};
    if (events_begin(w, event, &data)) {
        world_write_text(&data, "action", action);
        world_write_text(&data, "player", player);
        events_finish(w, event, &data);
    }
}

// Every action is set before any event, so that a listener sees the whole input.
static void apply(world *w, input *self, const char *player, const input_changes *wanted)
{
    column *fields = self->actions->columns;
    uint64_t edges = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        bool down = is_down(wanted->values[i]);
        size_t slot = find_action(self, player, wanted->names[i]);
        slot = slot == NO_SLOT && down ? add_action(self, player, wanted->names[i]) : slot;
        if (slot == NO_SLOT) {
            continue;
        }
        if (down != is_down(COLUMN_GET(&fields[ACTION_VALUE], world_vec3, slot))) {
            COLUMN_EDIT(&fields[down ? ACTION_PRESSED : ACTION_RELEASED], uint64_t, slot) = runtime_current_tick(w);
            edges |= bit_of(i);
        }
        column_write(&fields[ACTION_VALUE], slot, &wanted->values[i]);
    }
    EACH_BIT(edges, i) {
        announce(w, player, wanted->names[i], wanted->values[i]);
    }
}

static void postpone(world *w, input *self, const char *player, world_value actions, uint64_t tick)
{
    size_t row = table_add(self->waiting->table, NULL);
    INVARIANT(row != NO_SLOT); // `input_offer` has checked
    callback_take_turn(w, self->waiting, row);
    column_write_text(&self->waiting->columns[WAITING_PLAYER], row, player);
    column_write(&self->waiting->columns[WAITING_TICK], row, &tick);
    column_write_value(&self->waiting->columns[WAITING_ACTIONS], row, actions);

    column *kept = &self->actions->columns[ACTION_KEPT];
    WORLD_EACH_ITEM(actions, action) {
        size_t slot = find_action(self, player, action.key);
        slot = slot != NO_SLOT ? slot : add_action(self, player, action.key);
        if (slot != NO_SLOT && COLUMN_GET(kept, uint64_t, slot) < tick) {
            column_write(kept, slot, &tick);
        }
    }
}

// Applies the waiting inputs whose tick has come, in order of arrival: one player's, or with NULL everyone's.
static void apply_due(world *w, input *self, const char *player)
{
    world_schema *rows = self->waiting;
    callback_turns due = {0};
    for (size_t slot = 0; rows->count > 0; slot++) {
        slot = player != NULL ? next_of_player(rows, player, slot) : schema_next(rows, slot);
        if (slot == NO_SLOT) {
            break;
        }
        if (COLUMN_GET(&rows->columns[WAITING_TICK], uint64_t, slot) <= runtime_current_tick(w)) {
            array_push(&due, callback_turn_of(rows, slot));
        }
    }
    array_sort(&due, callback_compare_turns);
    ARRAY_EACH(&due, turn) {
        if (!schema_has_id(rows, turn->id)) {
            continue;
        }
        blob *sender = COLUMN_GET(&rows->columns[WAITING_PLAYER], blob *, id_slot(turn->id));
        blob *actions = COLUMN_GET(&rows->columns[WAITING_ACTIONS], blob *, id_slot(turn->id));
        blob_retain(sender);
        blob_retain(actions);
        table_remove_slot(rows->table, id_slot(turn->id));
        input_changes wanted;
        if (input_read_changes(blob_value(actions), &wanted, &w->error)) {
            apply(w, self, blob_text(sender), &wanted);
        }
        blob_release(sender);
        blob_release(actions);
    }
    array_free(&due);
}

static bool check_player(world *w, const char *player)
{
    return runtime_may_write(w) &&
           (player[0] == 0 || entity_check_name(player, &w->error) || world_error_within(&w->error, "player"));
}

bool input_offer(world *w, const char *player, world_value actions, uint64_t tick)
{
    input *self = input_of(w);
    bool is_ahead = tick > runtime_current_tick(w);
    input_changes wanted;
    if (!input_read_changes(actions, &wanted, &w->error)) {
        return world_error_within(&w->error, "actions");
    }
    if (is_ahead && self->waiting->count >= WORLD_MAX_ENTITIES / 4) {
        return world_fail(w, WORLD_LIMIT, "%d inputs may wait for later ticks at most", WORLD_MAX_ENTITIES / 4);
    }
    if (!check_room(w, self, player, &wanted, is_ahead)) {
        return false;
    }
    if (!is_ahead && self->waiting->count > 0) {
        // What the player asked for earlier must not overwrite this. Its listeners may take up the room.
        apply_due(w, self, player);
        if (!check_room(w, self, player, &wanted, false)) {
            return false;
        }
    }
    if (!is_ahead) {
        apply(w, self, player, &wanted);
    } else if (wanted.count > 0) {
        postpone(w, self, player, actions, tick);
    }
    return true;
}

bool world_set_input(world *w, const char *player, world_value actions)
{
    world_writer scratch = {0};
    bool done = check_player(w, text_or_empty(player)) && runtime_accept_value(w, &actions, &scratch);
    if (done) {
        // Listeners may change whatever the two point into.
        blob *sender = blob_of_text(player);
        blob *kept = blob_of_value(actions);
        done = input_offer(w, blob_text(sender), blob_value(kept), 0);
        blob_release(sender);
        blob_release(kept);
    }
    world_writer_free(&scratch);
    return done;
}

bool world_release_input(world *w, const char *player)
{
    input *self = input_of(w);
    player = text_or_empty(player);
    if (!check_player(w, player)) {
        return false;
    }
    EACH_OF_PLAYER(self->waiting, player, slot) {
        table_remove_slot(self->waiting->table, slot);
    }
    world_writer actions = {0};
    world_buffer name = {0};
    world_write_object(&actions, NULL);
    EACH_OF_PLAYER(self->actions, player, slot) {
        const char *key = column_text(&self->actions->columns[ACTION_KEY], slot);
        name.size = 0;
        world_buffer_append(&name, key, strcspn(key, "\n"));
        world_write_null(&actions, world_buffer_text(&name));
        column_write(&self->actions->columns[ACTION_KEPT], slot, &(uint64_t){0});
    }
    world_write_end(&actions);
    bool done = world_set_input(w, player, world_writer_value(&actions));
    world_buffer_free(&name);
    world_writer_free(&actions);
    return done;
}

// The service

static void remove_action(input *self, size_t slot)
{
    size_t row = index_next_text(self->players->columns, column_text(&self->actions->columns[ACTION_PLAYER], slot), 0);
    table_remove_slot(self->actions->table, slot);
    if (row != NO_SLOT && next_of_player(self->actions, column_text(self->players->columns, row), 0) == NO_SLOT) {
        table_remove_slot(self->players->table, row);
    }
}

static void update(world *w, const world_self *service)
{
    input *self = service->context;
    const column *fields = self->actions->columns;
    uint64_t now = runtime_current_tick(w);
    apply_due(w, self, NULL);
    EACH_ROW(self->actions, slot) {
        if (!is_down(COLUMN_GET(&fields[ACTION_VALUE], world_vec3, slot)) &&
            COLUMN_GET(&fields[ACTION_RELEASED], uint64_t, slot) < now &&
            COLUMN_GET(&fields[ACTION_KEPT], uint64_t, slot) <= now) {
            remove_action(self, slot);
        }
    }
}

static void install(world *w, void *state)
{
    static const world_schema_def actions = {.name = "world:actions", .fields = WORLD_FIELDS(action_fields)};
    static const world_schema_def waiting = {.name = "world:laterInputs", .fields = WORLD_FIELDS(waiting_fields)};
    static const world_schema_def players = {.name = "world:inputPlayers", .fields = WORLD_FIELDS(player_fields)};
    input *self = state;
    self->actions = store_add_table(&w->store, &actions, NULL);
    self->waiting = store_add_table(&w->store, &waiting, NULL);
    self->players = store_add_table(&w->store, &players, NULL);
    input_commands_install(w);
    world_register_service(w, &(world_service_def){.name = "input", .fixed_update = update, .context = self});
    events_declare(w, &pressed_event);
    events_declare(w, &released_event);
}

const runtime_module input_module = {.state_bytes = sizeof(input), .install = install};
