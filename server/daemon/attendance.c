// The world has the last word on who is a player: a session ends on `player:left`, whoever caused that.

#include "server/daemon/attendance.h"

#include <inttypes.h>
#include <world/player.h>

#include "base/text.h"
#include "server/auth/crypto.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"

#define NEVER UINT64_MAX

enum { MILLISECOND_NS = 1000000 };

// Commands

static world_writer begin_params(const char *player)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_text(&params, "player", player);
    return params;
}

// `opened` is the number of the session that this command gives the player, or 0.
static bool submit(attendance *roll, const char *method, world_writer *params, uint64_t opened, world_error *error)
{
    world *w = roll->room->world;
    world_write_end(params);
    world_request request = {method, world_writer_value(params), .session = opened,
                             .seq = opened != 0 ? SESSION_OPENING_SEQ : 0};
    bool done = world_call(w, &request, NULL);
    if (!done && error != NULL) {
        *error = *world_last_error(w);
    }
    world_writer_free(params);
    return done;
}

static void disconnect(attendance *roll, const char *player)
{
    world_player seated;
    if (world_find_player(roll->room->world, player, &seated) && seated.connected) {
        world_writer params = begin_params(player);
        world_write_boolean(&params, "connected", false);
        submit(roll, "setConnected", &params, 0, NULL);
    }
}

static bool leave(attendance *roll, const char *player, const char *reason, world_error *error)
{
    world_writer params = begin_params(player);
    world_write_text(&params, "reason", reason);
    return submit(roll, "leave", &params, 0, error);
}

// What an earlier connection held is released first.
static bool join_or_return(attendance *roll, const char *player, world_value data, uint64_t number, world_error *error)
{
    disconnect(roll, player);
    world_writer params = begin_params(player);
    if (world_find_player(roll->room->world, player, NULL)) {
        world_write_boolean(&params, "connected", true);
        return submit(roll, "setConnected", &params, number, error);
    }
    world_write_value(&params, "data", data);
    return submit(roll, "join", &params, number, error);
}

// Ending

static void expel(session *member, const char *reason, const char *message)
{
    if (member->caller != NULL) {
        caller_expel(member->caller, reason, message);
        member->caller = NULL;
    }
}

static void release_guest(attendance *roll, session *member)
{
    if (member->is_guest) {
        authority_release_guest(roll->room->def.authority);
        member->is_guest = false;
    }
}

static void end(attendance *roll, session *member)
{
    release_guest(roll, member);
    session_table_remove(&roll->table, member);
}

static void on_player_left(world *w, const world_event *event, void *context)
{
    attendance *roll = context;
    const char *player = text_or_empty(world_value_text(world_value_get(event->data, "player")));
    const char *reason = world_value_text(world_value_get(event->data, "reason"));
    session *member = event->reach.from_engine ? session_table_find_player(&roll->table, player) : NULL;
    if (member != NULL) {
        expel(member, member == roll->kicked ? "kicked" : "left",
              reason != NULL ? reason : "the player was taken out of the world");
        end(roll, member);
    }
}

bool attendance_kick(attendance *roll, const char *player, const char *message, world_error *error)
{
    if (!world_find_player(roll->room->world, player, NULL)) {
        return world_error_set(error, WORLD_NOT_FOUND, "no player is named \"%.100s\"", player);
    }
    roll->kicked = session_table_find_player(&roll->table, player);
    bool has_left = leave(roll, player, message, error);
    roll->kicked = NULL;
    return has_left;
}

// Admitting

static void replace_connection(session *member)
{
    expel(member, "replaced", "another connection has taken this one's place");
}

static bool check_not_hasty(const attendance *roll, session *earlier, world_error *error)
{
    return earlier == NULL ||
           throttle_charge(&earlier->throttle, STANDING_DEAR_POINTS, uv_now(roll->room->loop)) == THROTTLE_ALLOW ||
           world_error_set(error, WORLD_LIMIT, "this player has sent too much, or come back too often; wait a second");
}

// So that knocking at a closed door records nothing.
static bool check_has_seat(world *w, const char *player, world_error *error)
{
    if (world_find_player(w, player, NULL)) {
        return true;
    }
    if (world_is_finished(w)) {
        return world_error_set(error, WORLD_UNAVAILABLE, "the world has finished");
    }
    return world_player_count(w) < world_max_players(w) ||
           world_error_set(error, WORLD_LIMIT, "the world is full: it holds %zu players at most", world_max_players(w));
}

// Game code may take a player out again while it hears of the arrival, which ends the session that it had.
static bool seat(attendance *roll, const char *player, world_value data, uint64_t number, world_error *error)
{
    return join_or_return(roll, player, data, number, error) &&
           (world_find_player(roll->room->world, player, NULL) ||
            world_error_set(error, WORLD_FORBIDDEN, "the game turned the player away"));
}

static session *open_for_player(attendance *roll, const char *player, world_value data, world_error *error)
{
    if (!check_has_seat(roll->room->world, player, error) ||
        !check_not_hasty(roll, session_table_find_player(&roll->table, player), error) ||
        !seat(roll, player, data, ++roll->table.last_number, error)) {
        return NULL;
    }
    throttle allowance = {0};
    session *earlier = session_table_find_player(&roll->table, player);
    if (earlier != NULL) {
        allowance = earlier->throttle;
        replace_connection(earlier);
        end(roll, earlier);
    }
    session *opened = session_table_add(&roll->table, roll->table.last_number, player);
    opened->throttle = allowance;
    return opened;
}

static session *open_for_guest(attendance *roll, world_error *error)
{
    authority *rules = roll->room->def.authority;
    if (!authority_count_guest(rules, error)) {
        return NULL;
    }
    char name[32];
    do {
        uint32_t number = 0;
        crypto_random(&number, sizeof number);
        snprintf(name, sizeof name, SESSION_GUEST_PREFIX "%08" PRIx32, number);
    } while (world_find_player(roll->room->world, name, NULL));
    session *opened = open_for_player(roll, name, (world_value){0}, error);
    if (opened != NULL) {
        opened->is_guest = true;
    } else {
        authority_release_guest(rules);
    }
    return opened;
}

static session *resume(attendance *roll, session *member, world_error *error)
{
    session_hold(member);
    bool is_back = member->player == NULL || (check_not_hasty(roll, member, error) &&
                                              seat(roll, member->player, (world_value){0}, member->number, error));
    if (is_back && member->has_ended) {
        is_back = world_error_set(error, WORLD_FORBIDDEN, "the game turned the player away");
    }
    session_release(member);
    return is_back ? member : NULL;
}

session *attendance_admit(attendance *roll, caller *client, const identity *who, session *resumed, world_error *error)
{
    session *member = NULL;
    if (resumed != NULL) {
        member = resume(roll, resumed, error);
    } else if (who->role == WORLD_ADMIN) {
        member = session_table_add(&roll->table, session_table_draw_admin_number(&roll->table), NULL);
    } else if (who->player != NULL) {
        member = open_for_player(roll, who->player, world_writer_value(&who->data), error);
    } else {
        member = open_for_guest(roll, error);
    }
    if (member != NULL && member->caller != client) {
        replace_connection(member);
        member->caller = client;
    }
    return member;
}

// Absence

static uint64_t clock_ms(void)
{
    return uv_hrtime() / MILLISECOND_NS;
}

static void on_alarm(void *context)
{
    room *place = context;
    if (place->phase == ROOM_OPEN) {
        room_settle(place);
    }
}

static void set_due(attendance *roll, uint64_t due_ms)
{
    roll->due_ms = due_ms;
    if (due_ms != NEVER && roll->room->phase == ROOM_OPEN) {
        waker_set(&roll->alarm, due_ms * MILLISECOND_NS);
    }
}

void attendance_note_absence(attendance *roll, session *member)
{
    member->caller = NULL;
    member->expires_ms = 0;
    set_due(roll, 0);
}

static void tend_absent(attendance *roll, session *member, bool is_one_too_many)
{
    ledger *book = &roll->room->ledger;
    uint64_t now_ms = clock_ms();
    if (member->expires_ms == 0) {
        member->expires_ms = now_ms + (is_one_too_many ? 0 : roll->room->def.authority->grace_ms);
        if (member->player != NULL) {
            disconnect(roll, member->player);
        }
    }
    // What could not be recorded has not happened, and is tried again.
    if (ledger_has_stalled(book)) {
        member->expires_ms = 0;
        return;
    }
    if (!member->has_ended && member->expires_ms <= now_ms && member->player != NULL) {
        leave(roll, member->player, "timeout", NULL);
    }
    if (!member->has_ended && member->expires_ms <= now_ms && !ledger_has_stalled(book)) {
        end(roll, member);
    }
}

void attendance_tend(attendance *roll)
{
    if (roll->due_ms == NEVER || roll->room->phase != ROOM_OPEN || clock_ms() < roll->due_ms ||
        ledger_has_stalled(&roll->room->ledger)) {
        return;
    }
    // Game code that hears of one player may take others out, so the table cannot be walked meanwhile.
    ARRAY(session *) absent = {0};
    size_t admins = 0;
    ARRAY_EACH(&roll->table.all, member) {
        if ((*member)->caller == NULL) {
            array_push(&absent, session_hold(*member));
            admins += (*member)->player == NULL;
        }
    }
    uint64_t due_ms = NEVER;
    ARRAY_EACH(&absent, each) {
        session *member = *each;
        tend_absent(roll, member, member->player == NULL && admins > ATTENDANCE_MAX_AWAY_ADMINS);
        due_ms = !member->has_ended && member->expires_ms < due_ms ? member->expires_ms : due_ms;
        session_release(member);
    }
    array_free(&absent);
    set_due(roll, due_ms);
}

// Its life

// The table was rebuilt from inputs alone, and knows nothing of those whom game code or an admin took out.
static void call_the_roll(attendance *roll)
{
    world *w = roll->room->world;
    for (size_t i = roll->table.all.count; i-- > 0;) {
        session *member = roll->table.all.items[i];
        if (member->player != NULL && !world_find_player(w, member->player, NULL)) {
            end(roll, member);
        } else if (strncmp(text_or_empty(member->player), SESSION_GUEST_PREFIX, strlen(SESSION_GUEST_PREFIX)) == 0) {
            member->is_guest = true;
            atomic_fetch_add(&roll->room->def.authority->guests, 1);
        }
    }
    for (world_player each = {0}; !world_is_finished(w) && world_next_player(w, each.seat, &each); each.seat++) {
        disconnect(roll, each.name);
    }
}

void attendance_open(attendance *roll, room *place, session_table *table, bool resumed)
{
    *roll = (attendance){.room = place, .table = *table, .alarm = {place->def.clock, on_alarm, place}, .due_ms = NEVER};
    *table = (session_table){0};
    if (place->playback == NULL) {
        roll->observer = world_observe(place->world, "player:left", on_player_left, roll);
    }
    if (resumed) {
        call_the_roll(roll);
        set_due(roll, 0);
    }
}

void attendance_close(attendance *roll)
{
    ARRAY_EACH(&roll->table.all, member) {
        release_guest(roll, *member);
    }
}

void attendance_free(attendance *roll)
{
    waker_cancel(&roll->alarm);
    world_off(roll->room->world, roll->observer);
    while (roll->table.all.count > 0) {
        end(roll, roll->table.all.items[0]);
    }
    session_table_free(&roll->table);
    gallery_free(&roll->spectators);
}
