// A keyframe holds the table as it was. The inputs after it carry their session's number and their `seq`, and running
// them again gives the same answers.

#include "server/sessions/session_table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/rpc.h"
#include "replays/appender.h"
#include "server/auth/crypto.h"
#include "server/cli/cli.h"

#define FIRST_ADMIN_NUMBER (1ULL << 40)

static session *find_number(const session_table *table, uint64_t number)
{
    size_t place = map_get(&table->by_number, number);
    return place != 0 ? table->all.items[place - 1] : NULL;
}

static session *first_alike(const session_table *table, const char *player)
{
    return find_number(table, map_get(&table->by_player, map_digest_text(player)));
}

session *session_table_find_player(const session_table *table, const char *player)
{
    session *member = first_alike(table, player);
    while (member != NULL && !text_equal(member->player, player)) {
        member = member->alike;
    }
    return member;
}

static void forget_player(session_table *table, const session *ended)
{
    session *member = first_alike(table, ended->player);
    if (member == ended) {
        map_set(&table->by_player, map_digest_text(ended->player), ended->alike != NULL ? ended->alike->number : 0);
        return;
    }
    while (member->alike != ended) {
        member = member->alike;
    }
    member->alike = ended->alike;
}

session *session_table_add(session_table *table, uint64_t number, const char *player)
{
    session *added = session_create(number, player);
    if (player != NULL) {
        added->alike = first_alike(table, player);
        map_set(&table->by_player, map_digest_text(player), number);
    }
    array_push(&table->all, added);
    map_set(&table->by_number, number, table->all.count);
    return added;
}

void session_table_remove(session_table *table, session *ended)
{
    if (ended->player != NULL) {
        forget_player(table, ended);
    }
    size_t place = map_get(&table->by_number, ended->number);
    session *last = array_pop(&table->all);
    table->all.items[place - 1] = last;
    map_set(&table->by_number, last->number, place);
    map_set(&table->by_number, ended->number, 0);
    ended->has_ended = true;
    session_release(ended);
}

uint64_t session_table_draw_admin_number(const session_table *table)
{
    uint64_t number = 0;
    while (number == 0 || find_number(table, number) != NULL) {
        crypto_random(&number, sizeof number);
        number = FIRST_ADMIN_NUMBER + number % FIRST_ADMIN_NUMBER;
    }
    return number;
}

void session_table_free(session_table *table)
{
    ARRAY_EACH(&table->all, member) {
        session_release(*member);
    }
    array_free(&table->all);
    map_free(&table->by_number);
    map_free(&table->by_player);
}

// Secrets

static void need_key(session_table *table)
{
    if (!table->has_key) {
        crypto_random(table->key, sizeof table->key);
        table->has_key = true;
    }
}

static bool read_key(session_table *table, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        table->has_key = read(file, table->key, sizeof table->key) == sizeof table->key;
        close(file);
    }
    return table->has_key;
}

static void write_key(session_table *table, const char *path)
{
    need_key(table);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || write(file, table->key, sizeof table->key) != sizeof table->key || fsync(file) != 0) {
        cli_warn("%s: %s; sessions will not outlive a restart", path, strerror(errno));
    }
    if (file >= 0) {
        close(file);
        appender_sync_folder(path);
    }
}

void session_table_keep_key(session_table *table, const char *folder, const char *world_name, bool resumes)
{
    world_buffer path = {0};
    world_buffer_print(&path, "%s/%s/session.key", folder, world_name);
    if (!resumes || !read_key(table, world_buffer_text(&path))) {
        write_key(table, world_buffer_text(&path));
    }
    world_buffer_free(&path);
}

void session_table_write_secret(session_table *table, const session *member, world_buffer *out)
{
    need_key(table);
    world_buffer subject = {0};
    world_buffer_print(&subject, "%" PRIu64 " %s", member->number, text_or_empty(member->player));
    crypto_digest signature = crypto_hmac(table->key, sizeof table->key, subject.bytes, subject.size);
    world_buffer_print(out, "%" PRIu64 ".", member->number);
    crypto_encode(signature.bytes, sizeof signature.bytes, out);
    world_buffer_free(&subject);
}

session *session_table_find_secret(session_table *table, const char *secret)
{
    session *named = find_number(table, strtoull(secret, NULL, 10));
    if (named == NULL) {
        return NULL;
    }
    world_buffer expected = {0};
    session_table_write_secret(table, named, &expected);
    bool matches = crypto_matches(secret, world_buffer_text(&expected));
    world_buffer_free(&expected);
    return matches ? named : NULL;
}

// Keyframes

static void save_write(stream_input write, world_writer *out)
{
    world_write_array(out, NULL);
    world_write_number(out, NULL, (double)write.seq);
    world_write_number(out, NULL, (double)write.tick);
    world_write_end(out);
}

static void save_session(const session *member, world_writer *out)
{
    world_write_object(out, NULL);
    world_write_array(out, "answers");
    for (size_t i = member->oldest; i < member->answers.count; i++) {
        world_write_number(out, NULL, (double)member->answers.items[i].seq);
        world_write_text(out, NULL, member->answers.items[i].outcome);
    }
    world_write_end(out);
    world_write_number(out, "number", (double)member->number);
    world_write_text(out, "player", member->player);
    world_write_array(out, "writes");
    if (member->applied.exists) {
        save_write(member->applied, out);
    }
    ARRAY_EACH(&member->ahead, write) {
        save_write(*write, out);
    }
    world_write_end(out);
    world_write_end(out);
}

void session_table_save(const session_table *table, world_writer *out)
{
    if (table->last_number == 0 && table->all.count == 0) {
        return;
    }
    world_write_object(out, NULL);
    world_write_number(out, "lastSession", (double)table->last_number);
    world_write_array(out, "sessions");
    ARRAY_EACH(&table->all, member) {
        save_session(*member, out);
    }
    world_write_end(out);
    world_write_end(out);
}

static uint64_t whole_number(world_value value)
{
    double number = world_value_number(value);
    return number >= 0 && number <= (double)WORLD_MAX_INTEGER ? (uint64_t)number : 0;
}

static void restore_answers(session *member, world_value answers)
{
    uint64_t seq = 0;
    WORLD_EACH_ITEM(answers, item) {
        const char *outcome = world_value_text(item.value);
        if (outcome == NULL) {
            seq = whole_number(item.value);
        } else if (session_admit(member, seq)) {
            session_remember(member, seq, outcome);
        }
    }
}

// Each counts once the world has reached its tick.
static void restore_writes(session *member, world_value writes)
{
    WORLD_EACH_ITEM(writes, item) {
        stream_input write = {true, whole_number(world_value_at(item.value, 0)),
                              whole_number(world_value_at(item.value, 1))};
        array_push(&member->ahead, write);
    }
}

static void restore(world_value saved, void *context)
{
    session_table *table = context;
    table->last_number = whole_number(world_value_get(saved, "lastSession"));
    WORLD_EACH_ITEM(world_value_get(saved, "sessions"), item) {
        uint64_t number = whole_number(world_value_get(item.value, "number"));
        const char *player = world_value_text(world_value_get(item.value, "player"));
        if (number != 0 && find_number(table, number) == NULL) {
            session *member = session_table_add(table, number, player);
            restore_answers(member, world_value_get(item.value, "answers"));
            restore_writes(member, world_value_get(item.value, "writes"));
        }
    }
}

// Inputs after the keyframe

static void reopen(session_table *table, const world_request *input)
{
    const char *player = text_or_empty(world_value_text(world_value_get(input->params, "player")));
    session *earlier = session_table_find_player(table, player);
    if (earlier != NULL) {
        session_table_remove(table, earlier);
    }
    session_table_add(table, input->session, player);
}

static void remember_again(session *member, uint64_t seq, world_value result, const world_error *error)
{
    world_buffer outcome = {0};
    rpc_write_outcome(&outcome, result, error);
    session_remember(member, seq, world_buffer_text(&outcome));
    world_buffer_free(&outcome);
}

static void note_input(const world_request *input, world_value result, const world_error *error, void *context)
{
    session_table *table = context;
    if (input->session == 0) {
        return;
    }
    session *member = find_number(table, input->session);
    if (input->session >= FIRST_ADMIN_NUMBER) {
        member = member != NULL ? member : session_table_add(table, input->session, NULL);
    } else if (input->session > table->last_number) {
        table->last_number = input->session;
    }
    if (input->seq == SESSION_OPENING_SEQ) {
        if (member == NULL && error == NULL) {
            reopen(table, input);
        }
    } else if (member != NULL && session_admit(member, input->seq)) {
        remember_again(member, input->seq, result, error);
        session_note_request(member, input, error == NULL ? result : (world_value){0}, world_tick(table->resumed));
    }
}

replay_listener session_table_listener(session_table *table, const world *w)
{
    table->resumed = w;
    return (replay_listener){restore, note_input, table};
}
