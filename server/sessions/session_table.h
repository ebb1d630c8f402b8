// The sessions of one world that can be resumed, and what a recording needs to bring them back.
//
// A secret is a session's number and a signature of it, under a key that lies beside the world's recordings. So a
// recording holds only numbers, and can be handed to anyone.

#ifndef SERVER_SESSION_TABLE_H
#define SERVER_SESSION_TABLE_H

#include "base/map.h"
#include "replays/host.h"
#include "server/sessions/session.h"

// Marks an input by which the daemon gave a player a session. No client can send so large a `seq`.
#define SESSION_OPENING_SEQ (1ULL << 60)

#define SESSION_GUEST_PREFIX "guest-"

// A zeroed one is empty. It may be moved.
typedef struct session_table {
    ARRAY(session *) all;
    map by_number;
    map by_player;        // from a name's digest to the number of the first session that has it
    uint64_t last_number; // the highest that has been given in turn
    uint8_t key[32];
    bool has_key;
    const world *resumed; // while the listener is in use
} session_table;

// Reads FOLDER/WORLD/session.key if `resumes`. Otherwise, or if it is missing, writes a new one, which ends all older
// secrets. A table that never has this called gets a key that lasts as long as it does.
void session_table_keep_key(session_table *table, const char *folder, const char *world_name, bool resumes);

// The table is the new session's one holder. A player's other session must be removed first.
session *session_table_add(session_table *table, uint64_t number, const char *player);
void session_table_remove(session_table *table, session *ended);

// An admin's hello is not recorded, so its number is drawn at random, and a restart does not give it again.
uint64_t session_table_draw_admin_number(const session_table *table);

// These give NULL if there is none.
session *session_table_find_player(const session_table *table, const char *player);
session *session_table_find_secret(session_table *table, const char *secret);

void session_table_write_secret(session_table *table, const session *member, world_buffer *out);

// The host value for a keyframe. It writes nothing if there is nothing to keep.
void session_table_save(const session_table *table, world_writer *out);

// Fills an empty table while a recording is resumed into `w`.
replay_listener session_table_listener(session_table *table, const world *w);

void session_table_free(session_table *table);

#endif
