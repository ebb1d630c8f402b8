// Joining and leaving. Listeners may do either in the middle of both, so a row is held by its id.

#include "base/memory.h"
#include "scene/players/players.h"
#include "store/index.h"

enum { PLAYER_NAME, PLAYER_DATA, PLAYER_ENTITY, PLAYER_CONNECTED, PLAYER_LEAVING };

static const world_field roster_fields[] = {
    [PLAYER_NAME] = {"name", WORLD_STRING, .indexed = true, .read_only = true},
    [PLAYER_DATA] = {"data", WORLD_VALUE, .read_only = true},
    [PLAYER_ENTITY] = {"entity", WORLD_ENTITY, .read_only = true},
    [PLAYER_CONNECTED] = {"connected", WORLD_BOOL, .initial = {1}, .read_only = true},
    [PLAYER_LEAVING] = {"leaving", WORLD_BOOL, .read_only = true},
};

static column *roster_column(const world *w, size_t field)
{
    return &players_of(w)->roster->columns[field];
}

static size_t find_seat(const world *w, const char *name)
{
    return index_next_text(roster_column(w, PLAYER_NAME), text_or_empty(name), 0);
}

static world_entity avatar_in(const world *w, size_t seat)
{
    world_entity avatar = COLUMN_GET(roster_column(w, PLAYER_ENTITY), world_entity, seat);
    return world_exists(w, avatar) ? avatar : 0;
}

static bool read_seat(const world *w, size_t seat, world_player *player)
{
    if (seat != NO_SLOT && player != NULL) {
        *player = (world_player){
            .name = column_text(roster_column(w, PLAYER_NAME), seat),
            .data = column_value(roster_column(w, PLAYER_DATA), seat),
            .entity = avatar_in(w, seat),
            .connected = COLUMN_GET(roster_column(w, PLAYER_CONNECTED), uint8_t, seat) != 0,
            .seat = (uint32_t)seat,
        };
    }
    return seat != NO_SLOT;
}

bool world_find_player(world *w, const char *name, world_player *player)
{
    return read_seat(w, find_seat(w, name), player);
}

bool world_next_player(world *w, uint32_t seat, world_player *player)
{
    return read_seat(w, schema_next(players_of(w)->roster, seat), player);
}

size_t world_player_count(const world *w)
{
    return players_of(w)->roster->count;
}

// clang-format off
#define ANNOUNCED_FIELDS \
    {"player", WORLD_STRING, "The player's name.", .required = true}, \
    {"entity", WORLD_ENTITY, "The avatar, if there is one."}
// clang-format on

static const world_field player_data[] = {ANNOUNCED_FIELDS};
static const world_field joined_data[] = {ANNOUNCED_FIELDS, {"data", WORLD_VALUE, "From `join`, or the token."}};
static const world_field left_data[] = {ANNOUNCED_FIELDS,
                                        {"reason", WORLD_VALUE, "From `leave`, or the daemon.", .shape = WORLD_TEXT}};

static const event_def joined_event = {"player:joined", "A player has joined, and has any avatar.",
                                       WORLD_FIELDS(joined_data)};
static const event_def spawned_event = {
    "player:spawned", "A player has a new avatar: after joining, or in a new level.", WORLD_FIELDS(player_data)};
static const event_def left_event = {"player:left", "A player is leaving. The avatar can still be read.",
                                     WORLD_FIELDS(left_data)};
static const event_def disconnected_event = {"player:disconnected", "A player's connection has gone.",
                                             WORLD_FIELDS(player_data)};
static const event_def connected_event = {"player:connected", "A player's connection has come back.",
                                          WORLD_FIELDS(player_data)};

// `key` names one more member of the event's data, unless `value` is absent.
static void announce(world *w, const event_def *event, world_id row, const char *key, world_value value)
{
    world_writer data = {0};
    if (schema_has_id(players_of(w)->roster, row) && events_begin(w, event, &data)) {
        world_write_text(&data, "player", column_text(roster_column(w, PLAYER_NAME), id_slot(row)));
        world_write_id(&data, "entity", avatar_in(w, id_slot(row)));
        world_write_value(&data, key, value);
        events_finish(w, event, &data);
    }
}

// Avatars

static void place_at_spawn_point(world *w, size_t seat, creation *wanted)
{
    const char *tag = text_or_empty(world_value_text(rules_get(w, "spawn")));
    column *tags = entity_column(&w->store, ENTITY_TAGS);
    entity_list points = {0};
    for (size_t slot = index_next_text(tags, tag, 0); slot != NO_SLOT && points.count <= seat;
         slot = index_next_text(tags, tag, slot + 1)) {
        array_push(&points, table_id(w->store.entities, slot));
    }
    if (points.count > 0) {
        world_transform pose = world_get_pose(w, points.items[seat % points.count]);
        wanted->transform.position = pose.position;
        wanted->transform.rotation = pose.rotation;
        wanted->placed = (uint8_t)(bit_of(TRANSFORM_POSITION) | bit_of(TRANSFORM_ROTATION));
    }
    array_free(&points);
}

static void hand_over_characters(world *w, const char *name)
{
    const world_schema *character = store_find_component(&w->store, "character");
    entity_list parts = ownership_list(players_of(w)->parts, name);
    world_writer driver = {0};
    world_write_object(&driver, NULL);
    world_write_text(&driver, "player", name);
    world_write_end(&driver);
    ARRAY_EACH(&parts, part) {
        if (character != NULL && character->declaration == NULL && schema_has_id(character, *part)) {
            component_set(w, "character", *part, world_writer_value(&driver));
        }
    }
    world_writer_free(&driver);
    array_free(&parts);
}

// Succeeds without an avatar if the level names no prefab.
static bool spawn(world *w, world_id row, const char *name, bool is_input)
{
    creation wanted = {
        .kind = world_value_text(rules_get(w, "prefab")),
        .transform = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}},
        .owner = name,
        .is_avatar = true,
        .is_input = is_input,
    };
    if (wanted.kind == NULL) {
        return true;
    }
    place_at_spawn_point(w, id_slot(row), &wanted);
    world_entity avatar = creation_run(w, &wanted);
    if (avatar != 0 && schema_has_id(players_of(w)->roster, row)) {
        column_write(roster_column(w, PLAYER_ENTITY), id_slot(row), &avatar);
        hand_over_characters(w, name);
    }
    return avatar != 0 || world_error_at(&w->error, "the avatar of \"%.100s\"", name);
}

static void announce_avatar(world *w, world_id row)
{
    if (avatar_in(w, id_slot(row)) != 0) {
        announce(w, &spawned_event, row, NULL, (world_value){0});
    }
}

void roster_spawn_all(world *w)
{
    const world_schema *roster = players_of(w)->roster;
    EACH_ROW(roster, seat) {
        if (avatar_in(w, seat) != 0) {
            continue;
        }
        world_id row = table_id(roster->table, seat);
        char *name = memory_copy_text(column_text(roster_column(w, PLAYER_NAME), seat));
        if (spawn(w, row, name, false)) {
            announce_avatar(w, row);
        } else {
            world_log(w, WORLD_ERROR, "players", "%s", w->error.message);
        }
        free(name);
    }
}

// Commands

static bool check_room_for(world *w, const char *name)
{
    if (!entity_check_name(name, &w->error)) {
        return world_error_within(&w->error, "player");
    }
    if (find_seat(w, name) != NO_SLOT) {
        return world_fail(w, WORLD_EXISTS, "\"%.100s\" has joined already", name);
    }
    if (world_is_finished(w)) {
        return world_fail(w, WORLD_UNAVAILABLE, "the world has finished");
    }
    return world_player_count(w) < world_max_players(w) ||
           world_fail(w, WORLD_LIMIT, "the world is full: it holds %zu players at most", world_max_players(w));
}

static bool run_join(world *w, const world_invocation *call)
{
    world_schema *roster = players_of(w)->roster;
    const char *name = call->params[0].text;
    size_t seat = check_room_for(w, name) ? table_add(roster->table, &w->error) : NO_SLOT;
    if (seat == NO_SLOT) {
        return false;
    }
    world_id row = table_id(roster->table, seat);
    column_write_text(roster_column(w, PLAYER_NAME), seat, name);
    column_write_value(roster_column(w, PLAYER_DATA), seat, call->params[1].value);
    if (!spawn(w, row, name, w->depth == 1)) {
        if (schema_has_id(roster, row)) {
            table_take_back(roster->table, seat);
        }
        return false;
    }
    announce(w, &joined_event, row, "data", call->params[1].value);
    announce_avatar(w, row);
    world_write_id(call->result, "entity", avatar_in(w, seat));
    return true;
}

static world_id require_player(world *w, const char *name)
{
    size_t seat = find_seat(w, name);
    if (seat == NO_SLOT || COLUMN_GET(roster_column(w, PLAYER_LEAVING), uint8_t, seat) != 0) {
        return world_fail(w, WORLD_NOT_FOUND, "no player is named \"%.100s\"", name);
    }
    return table_id(players_of(w)->roster->table, seat);
}

// What the avatar carried is nobody's from now on if the level would delete it otherwise.
static void settle_belongings(world *w, const char *name, world_entity avatar)
{
    const players *self = players_of(w);
    const char *fate = text_or_empty(world_value_text(rules_get(w, "onLeave")));
    bool deletes = text_equal(fate, "delete");
    bool releases = text_equal(fate, "release");
    entity_list owned = ownership_list(self->owner, name);
    ARRAY_EACH(&owned, entity) {
        bool is_carried = world_exists(w, avatar) && world_exists(w, *entity) &&
                          links_is_within(&scene_of(w)->links, id_slot(*entity), id_slot(avatar));
        if (!schema_has_id(self->parts, *entity) && (releases || (deletes && is_carried))) {
            world_set_owner(w, *entity, NULL);
        }
    }
    array_free(&owned);
    ownership_delete_all(w, self->parts, name);
    if (deletes) {
        ownership_delete_all(w, self->owner, name);
    }
}

static bool run_leave(world *w, const world_invocation *call)
{
    const char *name = call->params[0].text;
    world_id row = require_player(w, name);
    if (row == 0) {
        return false;
    }
    column_write(roster_column(w, PLAYER_LEAVING), id_slot(row), &(bool){true});
    announce(w, &left_event, row, "reason", call->params[1].given);
    world_release_input(w, name);
    settle_belongings(w, name, avatar_in(w, id_slot(row)));
    table_remove_slot(players_of(w)->roster->table, id_slot(row));
    return true;
}

static bool run_set_connected(world *w, const world_invocation *call)
{
    bool connected = call->params[1].boolean;
    world_id row = require_player(w, call->params[0].text);
    if (row == 0) {
        return false;
    }
    if ((COLUMN_GET(roster_column(w, PLAYER_CONNECTED), uint8_t, id_slot(row)) != 0) != connected) {
        column_write(roster_column(w, PLAYER_CONNECTED), id_slot(row), &connected);
        announce(w, connected ? &connected_event : &disconnected_event, row, NULL, (world_value){0});
    }
    return connected || world_release_input(w, call->params[0].text);
}

static bool run_players(world *w, const world_invocation *call)
{
    bool shows_all_data = call->role == WORLD_ADMIN || world_value_boolean(rules_get(w, "shareData"));
    world_write_array(call->result, "players");
    for (world_player each = {0}; world_next_player(w, each.seat, &each); each.seat++) {
        world_write_object(call->result, NULL);
        world_write_text(call->result, "player", each.name);
        world_write_id(call->result, "entity", world_may_see_entity(w, viewer_of(call), each.entity) ? each.entity : 0);
        world_write_boolean(call->result, "connected", each.connected);
        if (shows_all_data || (call->role == WORLD_PLAYER && text_equal(each.name, call->player))) {
            world_write_value(call->result, "data", each.data);
        }
        world_write_end(call->result);
    }
    world_write_end(call->result);
    return true;
}

void roster_install(world *w, players *self)
{
    static const world_field join[] = {
        {"player", WORLD_STRING, "A name that no other player has.", .required = true},
        {"data", WORLD_VALUE, "Any data, for game code."},
    };
    static const world_field leave[] = {
        {"player", WORLD_STRING, "Who leaves.", .required = true},
        {"reason", WORLD_STRING, "For the `player:left` event."},
    };
    static const world_field set_connected[] = {
        {"player", WORLD_STRING, "Whose connection it is.", .required = true},
        {"connected", WORLD_BOOL, "If false, held input is released.", .required = true},
    };
    static const world_command_def commands[] = {
        {"join", "Adds a player, with an avatar if the level names one.", WORLD_FIELDS(join), .writes = true,
         .run = run_join},
        {"leave", "Removes a player and the avatar.", WORLD_FIELDS(leave), .writes = true, .run = run_leave},
        {"setConnected", "Notes that a player's connection has gone, or come back.", WORLD_FIELDS(set_connected),
         .writes = true, .run = run_set_connected},
        {"players", "Lists the players, by seat.", .role = WORLD_SPECTATOR, .run = run_players},
    };
    static const world_schema_def def = {.name = "world:players", .fields = WORLD_FIELDS(roster_fields)};
    self->roster = store_add_table(&w->store, &def, NULL);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
    events_declare(w, &joined_event);
    events_declare(w, &spawned_event);
    events_declare(w, &left_event);
    events_declare(w, &disconnected_event);
    events_declare(w, &connected_event);
}
