// Crowds of clients send whatever `commands` lists, with params drawn from its schemas, and some leave midway.
//
// What they send follows from the seed, but how it interleaves does not, so only what holds in every order is asserted.
// Each sends all that it has at once: a socket that is written after the daemon has closed it may lose what it was
// told.

#include <criterion/criterion.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <world/json.h>

#include "base/array.h"
#include "base/text.h"
#include "tests/dice.h"
#include "tests/end_to_end/hello.h"

enum { ROUNDS = 12, VISITORS = 10, MOST_LINES = 16, MOST_IN_BATCH = 6, KEPT_SESSIONS = 8, LARGE_BYTES = 140 << 10 };

#define OPTIONS "--token-file", "admin.token", "--jwt-key-file", "jwt.key", "--guests", "--hello-timeout", "600"
#define HOST(...) SERVE("level.json", OPTIONS, "--rate", "250", "--grace", "0.05", "--max-worlds", "6", __VA_ARGS__)

// Lists are texts with a | between their items.

// From docs/multiplayer.md and docs/protocol.md, with what the level opens and its script declares.
#define SPECTATORS_METHODS "hello|ping|status|commands|subscribe|unsubscribe|get|find|schemas|assets|players|score"
#define PLAYERS_METHODS SPECTATORS_METHODS "|input|releaseInput|create|set|remove|setParent|delete|buy"

static const char favourites[] =
    "hello|subscribe|subscribe|unsubscribe|step|run|pause|resume|resume|kick|input|"
    "create|buy|createWorld|deleteWorld|worlds|profile|status|seek|seek|speed|events|inputs|sample";

static const char anything[] = "null|true|false|0|-1|0.5|4294967296|9007199254740993|-1e308|''|'*'|'\\u00e9\\n'|[]|"
                               "[null]|[[1],2,3]|{}|{'a':{'b':[]}}";

#define DOCUMENTS "{}|{'entities':[{'key':'ball','kind':'sphere'}]}|{'players':{'max':1,'onLeave':'delete'}}"

// What is likely to be accepted, by a param's name, or else by its type.
static const char *const likely[][2] = {
    {"actions", "{'jump':true}|{'move':[1,0],'jump':false}"},
    {"asset", "'note'|'lost'"},
    {"component", "'velocity'|'transform'|'hidden'|'lifetime'"},
    {"components", "{'velocity':{'linear':[1,0,0]}}|{'hidden':{}}"},
    {"document", DOCUMENTS},
    {"emptySeconds", "0|0.001|0.02"},
    {"entity", "'ball'|'ball'|'gate'|'crate'|1|2|3"},
    {"event", "'bell'"},
    {"events", "['*']|'player:*'|['*','!world:step']|['bell','entity:*','bell']"},
    {"hashes", "true|false|3"},
    {"key", "'ball'|'gate'|'crate'"},
    {"kind", "'cube'|'hero'"},
    {"log", "true|false|'debug'|{'level':'warning','scopes':['rules']}"},
    {"name", "'rules'|'bell'"},
    {"parent", "'ball'|'gate'|null"},
    {"path", "'level.json'|'level.json'|'lost.json'|'note.txt'"},
    {"pattern", "'*'|'player:*'|'create'"},
    {"player", "'red'|'blue'"},
    {"property", "'transform.position.y'|'velocity.linear'|'name'"},
    {"role", "'admin'|'admin'|'player'|'spectator'"},
    {"scripts", "{'rules':'rules.lua'}|{'rules':{'source':'return {}'}}"},
    {"seconds", "0|0.003|0.05"},
    {"speed", "50|200|1000"},
    {"state", "true|false|{'format':'binary','rate':1000}|{'around':'ball','radius':2}|{'components':['velocity']}"},
    {"tick", "0|1|40|300"},
    {"to", "0|40|300"},
    {"world", "'main'|'a'|'b'|'c'|'c'|'d'"},
    {"zone", "'gate'"},
    {"bool", "true|false"},
    {"quat", "[0,0,0,1]|[1,2,3,4]"},
    {"string", "'a'|'red'"},
    {"value", "{}|null"},
    {"vec3", "[0,1,0]|{'x':1,'y':-2,'z':0.5}"},
};

typedef enum manner { STAYS, ENDS_SENDING, LEAVES_MIDWAY, RESETS_AT_ONCE } manner;

typedef struct request {
    const char *id, *method;
    size_t line;
    bool in_batch, is_large, is_numbered;
} request;

typedef struct visitor {
    client *peer;
    manner manner;
    const char *token; // as JSON; the only good one that it shows
    bool has_admin_token;
    world_buffer lines;
    ARRAY(request) asked; // those that are owed an answer
    size_t answered;
    const char *role; // as of its last answer
    bool was_told_to_go;
} visitor;

// Criterion gives each test a process of its own, so these belong to one test.
static dice chance;
static world_value commands;
static size_t dealt; // of the commands, in turn, to admins
static const char *tokens[3], *sessions[KEPT_SESSIONS];
static size_t session_count;
static const char *first_worlds = "null|'main'|'a'|'b'";
static bool is_last_round;

static bool one_in(uint64_t count)
{
    return dice_below(&chance, count) == 0;
}

static const char *pick(const char *list)
{
    size_t count = 1;
    for (const char *at = list; *at != 0; at++) {
        count += *at == '|';
    }
    for (size_t skipped = dice_below(&chance, count); skipped > 0; skipped--) {
        list = strchr(list, '|') + 1;
    }
    return scratch_text("%.*s", (int)strcspn(list, "|"), list);
}

static bool is_among(const char *list, const char *item)
{
    return strstr(scratch_text("|%s|", list), scratch_text("|%s|", item)) != NULL;
}

// Drawing

static const char *draw_session(void)
{
    const char *session = sessions[dice_below(&chance, KEPT_SESSIONS)];
    return session != NULL ? session : "'1.unknown'";
}

static const char *draw_likely(const visitor *self, const char *name, world_value schema)
{
    world_value choices = member_at(schema, "enum");
    if (choices.bytes != NULL) {
        return json_of(world_value_at(choices, dice_below(&chance, world_value_count(choices))));
    }
    if (text_equal(name, "token")) {
        return self->token;
    }
    if (text_equal(name, "session")) {
        return draw_session();
    }
    const char *type = text_at(schema, "x-type");
    const char *list = "1|2|5";
    for (size_t i = WORLD_COUNT(likely); i-- > 0;) {
        list = text_equal(likely[i][0], name) || text_equal(likely[i][0], type) ? likely[i][1] : list;
    }
    return pick(list);
}

static const char *draw_edge(world_value schema)
{
    world_value items = member_at(schema, "items");
    world_value bound = member_at(items.bytes != NULL ? items : schema, pick("minimum|maximum"));
    if (bound.bytes == NULL) {
        return scratch_text("'%0*d'", (int)strtol(pick("64|65|1024|1025"), NULL, 10), 0);
    }
    double number = world_value_number(bound) + strtod(pick("0|0|1|-1"), NULL);
    return items.bytes != NULL ? scratch_text("[%.17g,0,%.17g]", number, number) : scratch_text("%.17g", number);
}

// A long run is ended by its caller's reset. A slow clock would hold up everybody's writes.
static bool takes_long(const visitor *self, const char *method, const char *value)
{
    double number = strtod(value, NULL);
    return (is_among("step|run", method) && number > 5 && self->manner != RESETS_AT_ONCE) ||
           (text_equal(method, "speed") && number > 0 && number < 50);
}

static void draw_params(visitor *self, world_value command, request *made)
{
    bool is_wild = one_in(3);
    const char *required = json_of(member_at(command, "params.required"));
    const char *comma = "";
    WORLD_EACH_ITEM(member_at(command, "params.properties"), param) {
        bool is_needed =
            strstr(required, scratch_text("\"%s\"", param.key)) != NULL || is_among("token|world", param.key);
        if (is_needed ? one_in(16) : !one_in(3)) {
            continue;
        }
        const char *value = draw_likely(self, param.key, param.value);
        if (is_wild && one_in(2)) {
            value = one_in(2) ? draw_edge(param.value) : pick(anything);
        }
        value = takes_long(self, made->method, value) ? draw_likely(self, param.key, param.value) : value;
        world_buffer_print(&self->lines, "%s'%s':%s", comma, param.key, value);
        comma = ",";
    }
    made->is_numbered = world_value_boolean(member_at(command, "writes")) && one_in(4);
    if (made->is_numbered || (is_wild && one_in(8))) {
        world_buffer_print(&self->lines, "%s'seq':%s", comma, pick(is_wild ? anything : "0|1|2|3|4"));
        made->is_numbered = true;
    }
}

static world_value draw_command(const visitor *self)
{
    const char *wanted = pick(self->has_admin_token || one_in(3) ? favourites : PLAYERS_METHODS);
    bool is_any = one_in(2);
    WORLD_EACH_ITEM(commands, each) {
        if (!is_any && text_equal(text_at(each.value, "name"), wanted)) {
            return each.value;
        }
    }
    size_t count = world_value_count(commands);
    world_value drawn = world_value_at(commands, self->has_admin_token ? dealt++ % count : dice_below(&chance, count));
    bool is_too_soon = self->has_admin_token && !is_last_round && is_among("drain|shutdown", text_at(drawn, "name"));
    return is_too_soon ? world_value_at(commands, 0) : drawn;
}

static void draw_request(visitor *self, request made)
{
    if (one_in(40)) {
        world_buffer_print(&self->lines, "%s", pick(made.in_batch ? "7|[]|{}" : "7|[]|{}|{'id':1,"));
        array_push(&self->asked, (request){"null", "?", made.line, made.in_batch});
        return;
    }
    world_value command = draw_command(self);
    made.method = text_at(command, "name");
    made.id = one_in(4) ? scratch_text("\"#%zu\"", self->asked.count) : scratch_text("%zu", self->asked.count);
    made.is_large = !made.in_batch && one_in(60);
    world_buffer_print(&self->lines, "{%*s'method':'%s','params':{", made.is_large ? LARGE_BYTES : 0, "", made.method);
    draw_params(self, command, &made);
    if (one_in(8) && !made.is_large && !text_equal(made.method, "hello")) {
        world_buffer_print(&self->lines, "}}");
    } else {
        world_buffer_print(&self->lines, "},'id':%s}", made.id);
        array_push(&self->asked, made);
    }
}

static void add_line(visitor *self, size_t line, const char *method, const char *params)
{
    request made = {scratch_text("%zu", self->asked.count), method, line};
    world_buffer_print(&self->lines, "{'id':%s,'method':'%s','params':%s}\n", made.id, method, params);
    array_push(&self->asked, made);
}

// The answer to the last line shows that there are no answers too many.
static void draw_lines(visitor *self)
{
    const char *role = self->has_admin_token ? "admin" : pick("player|player|spectator");
    add_line(self, 0, "hello",
             scratch_text("{'token':%s,'role':'%s','world':%s,'session':%s}", self->token, role, pick(first_worlds),
                          one_in(3) ? draw_session() : "null"));
    size_t line = 1;
    for (size_t count = 1 + dice_below(&chance, MOST_LINES); line <= count; line++) {
        size_t batched = one_in(4) ? 1 + dice_below(&chance, MOST_IN_BATCH) : 0;
        for (size_t i = 0; i < batched; i++) {
            world_buffer_print(&self->lines, i == 0 ? "[" : ",");
            draw_request(self, (request){.line = line, .in_batch = true});
        }
        if (batched == 0) {
            draw_request(self, (request){.line = line});
        }
        world_buffer_print(&self->lines, batched > 0 ? "]\n" : "\n");
    }
    add_line(self, line, "ping", "{}");
}

// Checking

static void check_refusal(const visitor *self, world_value answer)
{
    const char *reason = text_or_empty(world_value_text(member_at(answer, "error.data.reason")));
    const char *message = text_at(answer, "error.message");
    bool is_known = integer_at(answer, "error.code") == -32000
                        ? is_among("not_found|ambiguous|exists|cycle|singular|forbidden|limit|unavailable", reason)
                        : is_among("-32700|-32600|-32601|-32602", json_of(member_at(answer, "error.code")));
    require(is_known && message[0] != 0, "a malformed error: %s", json_of(answer));
    require(!text_equal(self->role, "admin") || strstr(message, "only admins") == NULL, "to an admin: %s", message);
}

static void check_result(visitor *self, const request *asked, world_value result)
{
    require(world_value_shape(result) == WORLD_OBJECT, "%s gave %s", asked->method, json_of(result));
    const char *allowed = text_equal(self->role, "player")      ? PLAYERS_METHODS
                          : text_equal(self->role, "spectator") ? SPECTATORS_METHODS
                                                                : "hello";
    // A resend gets the first answer, whatever its method is now.
    bool may_be_resend = asked->is_numbered && text_equal(self->role, "player");
    require(text_equal(self->role, "admin") ||
                ((may_be_resend || is_among(allowed, asked->method)) && member_at(result, "hash").bytes == NULL),
            "%s gave a %s %s", asked->method, self->role, json_of(result));
    if (text_equal(asked->method, "hello")) {
        require(is_among("stranger|admin", self->role), "a %s said hello again", self->role);
        self->role = scratch_text("%s", text_at(result, "role"));
        require(self->has_admin_token || !text_equal(self->role, "admin"), "an admin without the token");
        sessions[session_count++ % KEPT_SESSIONS] = json_of(member_at(result, "session"));
    }
}

static void check_answer(visitor *self, world_value answer, size_t line, bool in_batch)
{
    require(self->answered < self->asked.count, "an answer too many: %s", json_of(answer));
    const request *asked = &self->asked.items[self->answered++];
    bool is_unread = asked->is_large && !text_equal(self->role, "admin");
    require(text_equal(json_of(member_at(answer, "id")), is_unread ? "null" : asked->id) && asked->line == line &&
                asked->in_batch == in_batch && world_value_count(answer) == 3 &&
                text_equal(text_at(answer, "jsonrpc"), "2.0"),
            "not the answer to %s %s: %.500s", asked->method, asked->id, json_of(answer));
    if (member_at(answer, "error").bytes != NULL) {
        check_refusal(self, answer);
    } else {
        check_result(self, asked, member_at(answer, "result"));
    }
}

static void check_notification(visitor *self, world_value message)
{
    const char *method = text_at(message, "method");
    bool is_guarded = is_among("player|spectator", self->role);
    require(is_among("event|state|closed|ended|seek|halt", method) || (!is_guarded && is_among("hash|log", method)),
            "to a %s: %s", self->role, json_of(message));
    require(!is_guarded || member_at(message, "params.hash").bytes == NULL, "to a %s: %s", self->role,
            json_of(message));
    self->was_told_to_go |= text_equal(method, "closed");
}

static void read_answers(visitor *self, size_t count)
{
    static world_writer parsed;
    while (self->answered < count) {
        const char *text = client_read_line(self->peer);
        if (text == NULL) {
            require(self->was_told_to_go || is_last_round, "closed without a word, before answering %s %s",
                    self->asked.items[self->answered].method, self->asked.items[self->answered].id);
            return;
        }
        world_value message = world_json_parse(text, strlen(text), &parsed, NULL);
        size_t line = self->asked.items[self->answered].line;
        if (member_at(message, "method").bytes != NULL) {
            check_notification(self, message);
        } else if (world_value_shape(message) != WORLD_ARRAY) {
            check_answer(self, message, line, false);
        } else {
            WORLD_EACH_ITEM(message, answer) {
                check_answer(self, answer.value, line, true);
            }
            require(self->asked.items[self->answered].line != line, "not the whole batch: %.500s", text);
        }
    }
}

// Rounds

static visitor arrive(const served *daemon)
{
    visitor made = {.peer = client_connect(daemon), .role = "stranger", .has_admin_token = one_in(2)};
    made.token = made.has_admin_token ? "'" ADMIN_TOKEN "'" : tokens[dice_below(&chance, WORLD_COUNT(tokens))];
    made.manner = one_in(2) ? STAYS : (manner)(ENDS_SENDING + dice_below(&chance, 3));
    // Only a socket that has not been reset can be shut down.
    made.manner = is_last_round && made.manner == ENDS_SENDING ? STAYS : made.manner;
    draw_lines(&made);
    return made;
}

static void play_round(const served *daemon)
{
    visitor crowd[VISITORS];
    visitor *end = crowd + VISITORS;
    for (visitor *each = crowd; each < end; each++) {
        *each = arrive(daemon);
    }
    for (visitor *each = crowd; each < end; each++) {
        client_send_bytes(each->peer, quoted(world_buffer_text(&each->lines)), each->lines.size);
        if (each->manner == ENDS_SENDING) {
            client_end_sending(each->peer);
        }
    }
    for (visitor *each = crowd; each < end; each++) {
        if (each->manner == RESETS_AT_ONCE) {
            read_answers(each, one_in(4) ? 0 : 1);
            client_reset(each->peer);
        }
    }
    for (visitor *each = crowd; each < end; each++) {
        if (each->manner == LEAVES_MIDWAY) {
            read_answers(each, dice_below(&chance, each->asked.count));
            (one_in(2) ? client_reset : client_close)(each->peer);
        }
    }
    for (visitor *each = crowd; each < end; each++) {
        if (each->manner == STAYS || each->manner == ENDS_SENDING) {
            read_answers(each, each->asked.count);
            client_close(each->peer);
        }
        world_buffer_free(&each->lines);
        array_free(&each->asked);
    }
}

// Those who have just left may still have requests to run, so any of this may be refused.
static void restore_worlds(client *keeper)
{
    WORLD_EACH_ITEM(member_at(client_call(keeper, "worlds", NULL), "worlds"), each) {
        const char *name = text_at(each.value, "world");
        if (!is_among("main|a|b", name) || !text_equal(text_at(each.value, "status"), "running")) {
            client_ask(keeper, "deleteWorld", scratch_text("{'world':'%s'}", name));
        }
    }
    client_ask(keeper, "createWorld", "{'world':'main'}");
    client_ask(keeper, "createWorld", "{'world':'a'}");
    client_ask(keeper, "createWorld", "{'world':'b','paused':true}");
}

static void play_to_the_end(served daemon, int rounds)
{
    client *keeper = greeted_admin(&daemon);
    if (commands.bytes == NULL) {
        commands = member_at(client_call(keeper, "commands", NULL), "commands");
    }
    for (int round = 1; round <= rounds; round++) {
        is_last_round = round == rounds;
        restore_worlds(keeper);
        play_round(&daemon);
    }
    client_send(keeper, "{'method':'shutdown'}");
    while (client_read_line(keeper) != NULL) {
    }
    client_close(keeper);
    process_result ended = process_wait(&daemon.process);
    cr_assert_eq(ended.status, 0, "%s", ended.err);
    cr_assert_geq(dealt, world_value_count(commands));
}

static void assert_all_replay(void)
{
    glob_t found;
    cr_assert_eq(glob(scratch_path("worldd-data/*/*.replay"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        process_result replayed = WORLDD("replay", found.gl_pathv[i]);
        cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    }
    globfree(&found);
}

static void prepare(uint64_t seed)
{
    chance.state = dice_first_seed() << 8 | seed;
    write_guarded_files();
    scratch_write("note.txt", "hello");
    scratch_write("rules.lua", "return { state = { sold = 0 }, commands = {\n"
                               "  buy = { role = 'player', params = { count = 1 }, run = function(self, params)\n"
                               "    self.state.sold = self.state.sold + 1; print('sold', params.count) end },\n"
                               "  score = { role = 'spectator', writes = false, run = function(self)\n"
                               "    return { sold = self.state.sold } end } } }\n");
    scratch_write(
        "level.json",
        quoted("{'scripts':{'rules':'rules.lua'},'script':{'name':'rules'},'prefabs':{'hero':{'kind':'cube'}},"
               "'assets':{'note':{'path':'note.txt','priority':'background'},"
               "'lost':{'path':'lost.txt','priority':'lazy'}},"
               "'players':{'prefab':'hero','max':4,"
               "'may':{'create':['cube'],'change':['velocity'],'reparent':true,'delete':true}},"
               "'entities':[{'key':'ball','components':{'physics':{'rigidbody':{},'collider':{}}}},"
               "{'key':'gate','components':{'zone':{},'velocity':{'linear':[1,0,0]}}}]}"));
    tokens[0] = "null";
    tokens[1] = scratch_text("'%s'", token_for("red", "*"));
    tokens[2] = scratch_text("'%s'", token_for("blue", "*"));
}

Test(crowd, is_answered_in_order_and_by_role_and_all_that_it_did_replays)
{
    prepare(1);
    play_to_the_end(HOST("--threads", "1"), ROUNDS);
    assert_all_replay();
}

Test(crowd, is_served_alike_across_threads_and_parts_and_a_restart)
{
    prepare(2);
    play_to_the_end(HOST("--threads", "2", "--part-bytes", "4096", "--fsync", "always"), ROUNDS / 2);
    play_to_the_end(HOST("--threads", "2", "--resume"), ROUNDS / 2);
    assert_all_replay();
}

Test(crowd, is_served_alike_by_a_replay)
{
    prepare(3);
    first_worlds = "null";
    scratch_write("inputs.jsonl", quoted("{'tick':2,'method':'join','params':{'player':'red'}}\n"
                                         "{'tick':30,'method':'create','params':{'key':'crate'}}\n"
                                         "{'tick':90,'method':'loadLevel','params':{'document':{}}}\n"
                                         "{'tick':200,'method':'loadLevel','params':{'path':'level.json'}}\n"));
    process_result made = WORLDD("run", "level.json", "--rate", "5", "--ticks", "700", "--inputs", "inputs.jsonl",
                                 "--record", "a.replay");
    cr_assert_eq(made.status, 0, "%s", made.err);
    play_to_the_end(served_start_as(&(process_def){.arguments = WORDS("replay", "a.replay", "--serve", "--speed", "50",
                                                                      "--listen", "127.0.0.1:0", OPTIONS)}),
                    ROUNDS);
}

// Orders of events that a crowd meets only rarely

Test(crowd, an_admin_who_becomes_a_spectator_gives_up_the_session)
{
    served daemon = SERVE_GUARDED("--no-record");
    guest first = greeted(&daemon, "{'token':'" ADMIN_TOKEN "'}");
    client_call(first.peer, "create", "{'seq':1}");
    cr_assert_eq(integer_at(client_call(first.peer, "hello", "{'role':'spectator'}"), "seq"), 0);
    assert_refused(client_ask(first.peer, "create", "{'seq':1}"), "forbidden");
    guest second = greeted(&daemon, scratch_text("{'token':'" ADMIN_TOKEN "','session':'%s'}", first.session));
    cr_assert_eq(integer_at(second.welcome, "seq"), 2);
    client_call(first.peer, "ping", NULL);
}

// The stall has both hellos read in one turn of the loop.
Test(crowd, an_admin_whose_session_is_taken_on_the_way_to_another_world_is_answered)
{
    cr_assert_eq(mkfifo(scratch_path("gate"), 0600), 0);
    served daemon = SERVE_GUARDED("--no-record", "--paused", "--plugin", built_plugin("staller"));
    guest mover = greeted(&daemon, "{'token':'" ADMIN_TOKEN "'}");
    client *heir = greeted_admin(&daemon);
    client *staller = greeted_admin(&daemon);
    client_call(staller, "createWorld", "{'world':'a'}");
    client_send(staller, "{'method':'stall'}");
    int gate = open(scratch_path("gate"), O_WRONLY | O_CLOEXEC);
    client_send(mover.peer, "{'id':1,'method':'hello','params':{'world':'a'}}");
    client_send(heir, scratch_text("{'id':1,'method':'hello','params':{'session':'%s'}}", mover.session));
    close(gate);
    cr_assert(world_value_boolean(member_at(client_read(heir), "result.resumed")));
    const char *heard = json_of(client_read(mover.peer));
    cr_assert(strstr(heard, "\"world\":\"a\"") != NULL || strstr(heard, "replaced") != NULL, "%s", heard);
}

// With no `main` to go to, an admin's hello stays in the world that it is in.
Test(crowd, nobody_takes_a_seat_while_a_recording_is_being_closed)
{
    served daemon = SERVE_GUARDED("--no-main");
    client *admin = greeted_admin(&daemon);
    client_call(admin, "createWorld", "{'world':'a','paused':true}");
    client_call(admin, "hello", "{'world':'a'}");
    guest red = greeted(&daemon, scratch_text("{'token':'%s'}", token_for("red", "a")));
    client_send(admin,
                scratch_text("[{'method':'finish'},{'id':1,'method':'hello','params':{'session':'%s'}}]", red.session));
    world_value reply = client_read(admin);
    while (world_value_shape(reply) != WORLD_ARRAY) {
        reply = client_read(admin);
    }
    assert_refused(world_value_at(reply, 0), "unavailable");
}

Test(crowd, a_kick_that_cannot_be_recorded_leaves_the_player_connected)
{
    setenv("LD_PRELOAD", built_plugin("disk"), true);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    setenv("DISK_ROOT", scratch_path("worldd-data"), true);
    setenv("DISK_BOOKS", scratch_folder("books"), true);
    served daemon = SERVE_GUARDED("--paused");
    client *admin = greeted_admin(&daemon);
    guest red = greeted_player(&daemon, "red");
    scratch_write("books/full", "");
    assert_refused(client_ask(admin, "kick", "{'player':'red'}"), "unavailable");
    cr_assert_eq(unlink(scratch_path("books/full")), 0);
    process_await_err(&daemon.process, "world main goes on");
    client_call(red.peer, "ping", NULL);
    client_call(admin, "kick", "{'player':'red'}");
    cr_assert_str_eq(text_at(await_notice(red.peer, "closed"), "reason"), "kicked");
}
