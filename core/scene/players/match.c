// What a world is given when it is made, and what it ends with. Both outlive levels.

#include "scene/players/players.h"

enum { MATCH_PARAMS, MATCH_MAX_PLAYERS, MATCH_RESULT, MATCH_FINISHED };

static const world_field match_fields[] = {
    [MATCH_PARAMS] = {"params", WORLD_VALUE, "Any data, for game code."},
    [MATCH_MAX_PLAYERS] = {"maxPlayers", WORLD_U32, "0 leaves it to the level.", .max = WORLD_MAX_PLAYERS},
    [MATCH_RESULT] = {"result", WORLD_VALUE, "Any data, for the backend."},
    [MATCH_FINISHED] = {"finished", WORLD_BOOL},
};

static const column *match_column(const world *w, size_t field)
{
    return &players_of(w)->match->columns[field];
}

// The row is made when it is first needed, so that other worlds' hashes are without it.
static bool write_value(world *w, size_t field, world_value value)
{
    world_schema *match = players_of(w)->match;
    world_writer scratch = {0};
    bool accepted = runtime_may_write(w) && runtime_accept_value(w, &value, &scratch);
    if (accepted) {
        if (match->count == 0) {
            table_add(match->table, NULL);
        }
        column_write_value(&match->columns[field], 0, value);
    }
    world_writer_free(&scratch);
    return accepted;
}

bool world_configure(world *w, world_value params, uint32_t max_players)
{
    if (max_players > WORLD_MAX_PLAYERS) {
        return world_fail(w, WORLD_LIMIT, "maxPlayers: a world holds %d players at most", WORLD_MAX_PLAYERS);
    }
    if (!write_value(w, MATCH_PARAMS, params)) {
        return false;
    }
    column_write(&players_of(w)->match->columns[MATCH_MAX_PLAYERS], 0, &max_players);
    return true;
}

world_value world_params(const world *w)
{
    return column_value(match_column(w, MATCH_PARAMS), 0);
}

size_t world_max_players(const world *w)
{
    size_t own = COLUMN_GET(match_column(w, MATCH_MAX_PLAYERS), uint32_t, 0);
    double of_level = world_value_number(rules_get(w, "max"));
    size_t most = own != 0 ? own : WORLD_MAX_PLAYERS;
    return of_level >= 1 && of_level < (double)most ? (size_t)of_level : most;
}

static const world_field finished_data[] = {
    {"result", WORLD_VALUE, "What it was finished with."},
};

static const event_def finished_event = {"world:finished", "The match has ended.", WORLD_FIELDS(finished_data)};

bool world_finish(world *w, world_value result)
{
    if (world_is_finished(w)) {
        return world_fail(w, WORLD_EXISTS, "the world has finished already");
    }
    if (!write_value(w, MATCH_RESULT, result)) {
        return false;
    }
    column_write(&players_of(w)->match->columns[MATCH_FINISHED], 0, &(bool){true});
    world_writer data = {0};
    if (events_begin(w, &finished_event, &data)) {
        world_write_value(&data, "result", world_result(w));
        events_finish(w, &finished_event, &data);
    }
    return true;
}

bool world_is_finished(const world *w)
{
    return COLUMN_GET(match_column(w, MATCH_FINISHED), uint8_t, 0) != 0;
}

world_value world_result(const world *w)
{
    return column_value(match_column(w, MATCH_RESULT), 0);
}

static bool run_configure(world *w, const world_invocation *call)
{
    return world_configure(w, call->params[MATCH_PARAMS].value, (uint32_t)call->params[MATCH_MAX_PLAYERS].number);
}

static bool run_finish(world *w, const world_invocation *call)
{
    return world_finish(w, call->params[0].value);
}

void match_install(world *w, players *self)
{
    static const world_schema_def def = {.name = "world:match", .fields = WORLD_FIELDS(match_fields)};
    static const world_command_def commands[] = {
        {"configure", "Replaces the world's params and its own maximum of players.", .params = {match_fields, 2},
         .writes = true, .run = run_configure},
        {"finish", "Ends the match with a result.", .params = {&match_fields[MATCH_RESULT], 1}, .writes = true,
         .run = run_finish},
    };
    self->match = store_add_table(&w->store, &def, NULL);
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        world_register_command(w, &commands[i]);
    }
    events_declare(w, &finished_event);
}
