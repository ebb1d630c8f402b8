// Levels with scripts, for tests. Lua source is given as it is; JSON as for test_json.

#ifndef TESTS_SCRIPTED_H
#define TESTS_SCRIPTED_H

#include "tests/support.h"

// Names and sources in turn, by name.
#define SCRIPTS(...) ((const char *const[]){__VA_ARGS__, NULL})

// `members` is an object with the rest of the level. These go through loadLevel and reload.
bool scripted_load(world *w, const char *const *scripts, const char *members);
bool scripted_reload(world *w, const char *const *scripts);

world *scripted_world(const char *const *scripts, const char *members);

// A member of the `script` component of the entity with this key, printed.
const char *scripted_part(world *w, const char *key, const char *member);

#define ONE_ENTITY "{'entities':[{'key':'a','components':{'script':{'name':'s'}}}]}"

#define assert_state(w, key, expected) cr_assert_str_eq(scripted_part(w, key, "state"), expected)

#define assert_error_has(w, part)                                                                                      \
    cr_assert(strstr(world_last_error(w)->message, part), "no \"%s\" in: %s", part, world_last_error(w)->message)

#endif
