// A stranger has a deadline and may send little; both are lifted as far as its role allows once it has one.

#include "server/daemon/standing.h"

#include <world/player.h>

#include "base/text.h"
#include "server/daemon/caller.h"
#include "server/daemon/room.h"

enum { TOKEN, WORLD, ROLE, SESSION };

static const world_field hello_params[] = {
    [TOKEN] = {.name = "token", .type = WORLD_VALUE, .description = "The admin token, or a player's JWT."},
    [WORLD] = {.name = "world", .type = WORLD_VALUE, .description = "Default: the URL's, the token's, or main."},
    [ROLE] = {.name = "role", .type = WORLD_VALUE, .description = "To ask for less than the token allows."},
    [SESSION] = {.name = "session", .type = WORLD_VALUE, .description = "An earlier hello's, to reconnect."},
};

static void apply_limits(const standing *self, connection *link)
{
    bool is_admin = self->viewer.role == WORLD_ADMIN;
    connection_limit_messages(link, is_admin ? LINES_MAX_BYTES : AUTHORITY_SMALL_MESSAGE_BYTES);
    if (!self->is_stranger) {
        connection_set_deadline(link, 0);
    }
}

// A player's token in a header is checked now, so that the answer can be a status, and is used at `hello`.
static bool check_introduction(const standing *self, const connection_introduction *how, world_error *error)
{
    if (how->transport == CONNECTION_POST) {
        return world_error_set(error, WORLD_FORBIDDEN, "POST is for admins: send the admin token as a bearer token");
    }
    identity who = {0};
    bool ok =
        how->token == NULL || authority_identify(self->authority, &(credentials){how->token, how->world}, &who, error);
    identity_free(&who);
    return ok;
}

bool standing_begin(standing *self, authority *rules, connection *link)
{
    const connection_introduction *how = connection_introduce(link);
    bool is_admin = authority_trusts(rules, how);
    *self = (standing){
        .authority = rules, .viewer.role = is_admin ? WORLD_ADMIN : WORLD_SPECTATOR, .is_stranger = !is_admin};
    apply_limits(self, link);
    world_error error;
    if (!is_admin && !check_introduction(self, how, &error)) {
        connection_challenge(link, &error);
        return false;
    }
    if (!is_admin && rules->admin_token == NULL) {
        connection_set_deadline(link, rules->hello_timeout_ms); // with a token, it has run since the socket opened
    }
    return true;
}

void standing_free(standing *self)
{
    if (self->is_guest) {
        authority_release_guest(self->authority);
    }
    gallery_leave(self->named);
    identity_free(&self->claim);
}

// Each request

static unsigned points_for(const char *method, bool writes)
{
    static const struct {
        const char *method;
        unsigned points;
    } prices[] = {
        {"get", 1},
        {"ping", 1},
        {"status", 1},
        {"hello", STANDING_DEAR_POINTS},
        {"subscribe", STANDING_DEAR_POINTS},
        {"commands", STANDING_DEAR_POINTS},
        {"schemas", STANDING_DEAR_POINTS},
    };
    for (size_t i = 0; method != NULL && i < WORLD_COUNT(prices); i++) {
        if (text_equal(prices[i].method, method)) {
            return prices[i].points;
        }
    }
    return writes ? 1 : STANDING_READ_POINTS;
}

bool standing_charge(caller *client, const char *method, bool writes, world_error *error)
{
    if (client->standing.viewer.role == WORLD_ADMIN) {
        return true;
    }
    unsigned points = points_for(method, writes);
    spectator *named = client->standing.named;
    throttle *allowance = named != NULL ? &named->throttle : &client->session->throttle;
    throttle_verdict verdict = throttle_charge(allowance, points, uv_now(client->link->socket.loop));
    if (verdict == THROTTLE_DROP) {
        caller_expel(client, "flood", "too many requests were over the rate limit");
    }
    return verdict == THROTTLE_ALLOW ||
           world_error_set(error, WORLD_LIMIT, "too many requests: this one costs %u of the %d points a second", points,
                           THROTTLE_PER_SECOND);
}

bool standing_allows(const standing *self, const host_method *method, world_error *error)
{
    if (self->is_stranger && method != &hello_method) {
        return world_error_set(error, WORLD_FORBIDDEN, "call \"hello\" first%s",
                               self->authority->admits_guests ? "" : ", with a token");
    }
    return method == NULL || self->viewer.role <= method->role ||
           world_error_set(error, WORLD_FORBIDDEN, "only admins%s may call \"%s\"",
                           method->role == WORLD_PLAYER ? " and players" : "", method->name);
}

// hello

// The fields take any value and are checked here, so that no error can quote a secret.
static bool read_credentials(world_value params, credentials *shown, world_error *error)
{
    const char **texts[] = {
        [TOKEN] = &shown->token, [WORLD] = &shown->world, [ROLE] = &shown->role, [SESSION] = &shown->session};
    world_datum data[WORLD_COUNT(hello_params)];
    if (!world_read_fields(NULL, hello_method.params, params, data, error)) {
        return false;
    }
    for (size_t i = 0; i < WORLD_COUNT(texts); i++) {
        world_shape shape = world_value_shape(data[i].given);
        if (shape == WORLD_TEXT) {
            *texts[i] = world_value_text(data[i].given);
        } else if (shape != WORLD_ABSENT && shape != WORLD_NULL) {
            return world_error_set(error, WORLD_INVALID, "%s: expected text", hello_params[i].name);
        }
    }
    return true;
}

bool standing_identify(caller *client, world_value params, world_error *error)
{
    standing *self = &client->standing;
    if (self->has_greeted && self->viewer.role != WORLD_ADMIN) {
        return world_error_set(error, WORLD_FORBIDDEN, "this connection has said hello already; open another");
    }
    const connection_introduction *how = connection_introduce(client->link);
    bool is_admin = self->viewer.role == WORLD_ADMIN;
    credentials shown = {.token = is_admin ? NULL : how->token, .world = how->world, .is_admin = is_admin};
    identity_free(&self->claim);
    self->is_greeting =
        read_credentials(params, &shown, error) && authority_identify(self->authority, &shown, &self->claim, error);
    self->has_set_out = false;
    self->claims_session = shown.session != NULL;
    return self->is_greeting;
}

void standing_note_failure(caller *client)
{
    standing *self = &client->standing;
    self->is_greeting = false;
    if (self->is_stranger && ++self->failed_hellos == STANDING_MAX_FAILED_HELLOS) {
        caller_expel(client, "refused", "hello has failed too often");
    }
}

// A secret that is wrong or out of date is no error, if the client can begin anew.
static bool find_session(const host_invocation *invoked, identity *who, session **found)
{
    const char *secret = world_value_text(invoked->params[SESSION].given);
    if (secret != NULL && who->role != WORLD_SPECTATOR && invoked->room->def.authority->signs) {
        *found = session_table_find_secret(&invoked->room->attendance.table, secret);
    }
    if (*found == NULL) {
        return !who->must_resume ||
               world_error_set(invoked->error, WORLD_FORBIDDEN, "the session is unknown or over; a token is needed");
    }
    const char *owner = (*found)->player;
    if (owner == NULL ? who->role != WORLD_ADMIN : who->player != NULL && !text_equal(who->player, owner)) {
        return world_error_set(invoked->error, WORLD_FORBIDDEN, "the session is someone else's");
    }
    who->role = owner != NULL ? WORLD_PLAYER : WORLD_ADMIN;
    return true;
}

static void take_session(caller *client, session *member)
{
    session *earlier = client->session;
    client->session = session_hold(member);
    if (earlier != member && earlier->caller == client) {
        attendance_note_absence(&client->room->attendance, earlier);
    }
    session_release(earlier);
}

// Whoever has no name to be counted under is counted as a guest.
static bool admit_spectator(room *place, standing *self, world_error *error)
{
    const identity *who = &self->claim;
    if (text_or_empty(who->player)[0] != 0) {
        self->named =
            gallery_enter(&place->attendance.spectators, who->player, STANDING_DEAR_POINTS, uv_now(place->loop), error);
        return self->named != NULL;
    }
    bool is_admin = !who->is_guest && who->player == NULL;
    self->is_guest = !is_admin && authority_count_guest(self->authority, error);
    return is_admin || self->is_guest;
}

static bool admit(const host_invocation *invoked, session *resumed)
{
    caller *client = invoked->call->from;
    standing *self = &client->standing;
    const identity *who = &self->claim;
    // The recorder may have left the world, and the notice that sends its callers away may have been given.
    if (who->role != WORLD_ADMIN && invoked->room->phase != ROOM_OPEN) {
        room_explain_closing(invoked->room, invoked->error);
        return false;
    }
    if (who->role == WORLD_SPECTATOR) {
        bool admitted = admit_spectator(invoked->room, self, invoked->error);
        if (admitted && self->viewer.role == WORLD_ADMIN) {
            caller_give_up_session(client);
        }
        return admitted;
    }
    if (who->role == WORLD_PLAYER && invoked->room->playback != NULL) {
        return world_error_set(invoked->error, WORLD_FORBIDDEN, "nobody can join a replay; ask to be a spectator");
    }
    session *member = attendance_admit(&invoked->room->attendance, client, who, resumed, invoked->error);
    if (member != NULL) {
        take_session(client, member);
    }
    return member != NULL;
}

static void write_welcome(const host_invocation *invoked, bool resumed)
{
    room *place = invoked->room;
    const caller *client = invoked->call->from;
    world_viewer viewer = client->standing.viewer;
    world_player seated = {0};
    world_buffer secret = {0};
    if (viewer.player != NULL) {
        world_find_player(place->world, viewer.player, &seated);
    }
    if (viewer.role != WORLD_SPECTATOR && client->standing.authority->signs) {
        session_table_write_secret(&place->attendance.table, client->session, &secret);
    }
    world_write_text(invoked->result, "world", place->name);
    world_write_text(invoked->result, "role", authority_role_name(viewer.role));
    world_write_text(invoked->result, "player", viewer.player);
    world_write_text(invoked->result, "session", secret.size > 0 ? world_buffer_text(&secret) : NULL);
    world_write_number(invoked->result, "tick", (double)world_tick(place->world));
    world_write_number(invoked->result, "rate", world_rate(place->world));
    world_write_id(invoked->result, "entity", seated.entity);
    world_write_number(invoked->result, "seq", (double)client->session->next_seq);
    world_write_boolean(invoked->result, "resumed", resumed);
    world_buffer_free(&secret);
}

static host_outcome hello(const host_invocation *invoked)
{
    caller *client = invoked->call->from;
    standing *self = &client->standing;
    session *resumed = NULL;
    if (client->link == NULL) {
        return HOST_DONE;
    }
    if (!find_session(invoked, &self->claim, &resumed) || !admit(invoked, resumed)) {
        queue_answer(&invoked->room->queue, invoked->call, (world_value){0}, invoked->error);
        standing_note_failure(client);
        return HOST_LATER;
    }
    // What it followed as an admin may not be for its new role.
    audience_remove(&invoked->room->audience, &client->subscriber);
    self->viewer = (world_viewer){self->claim.role, client->session->player};
    self->is_stranger = false;
    self->is_greeting = false;
    self->has_greeted = true;
    apply_limits(self, client->link);
    write_welcome(invoked, resumed != NULL);
    return HOST_DONE;
}

const host_method hello_method = {
    .name = "hello",
    .description = "Says who is calling, enters a world, and begins or resumes a session.",
    .params = WORLD_FIELDS(hello_params),
    .role = WORLD_SPECTATOR,
    .between_ticks = true,
    .anywhere = true,
    .run = hello,
};

const host_methods standing_methods = {&hello_method, 1};
