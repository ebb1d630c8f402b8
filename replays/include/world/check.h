// The determinism check, as `worldd check` makes it: one call that runs a level or a recording in several ways.
//
//     world_check_result result;
//     bool sound = world_check(&(world_check_def){.path = "arena.json", .setup = register_game}, &result);
//     assert_true(sound, result.message);
//
// Each way runs in a child process, and the caller's runs none of the game's code. So each starts from the same static
// variables, and a crash fails only the check. What the game prints goes to standard error.

#ifndef WORLD_CHECK_H
#define WORLD_CHECK_H

#include <world/world.h>

#define WORLD_CHECK_DEFAULT_SECONDS 10
#define WORLD_CHECK_DEFAULT_TIMEOUT_SECONDS 60

// Each is compared with a plain run. Where several differ at one tick, the first of them is reported.
typedef enum world_check_way {
    WORLD_CHECK_PLAIN,
    WORLD_CHECK_FULL_HASH,      // every page is hashed at every tick, stamped or not
    WORLD_CHECK_TWICE,          // the second of two runs in one process
    WORLD_CHECK_SECOND_PROCESS, // with other addresses, and a shuffled heap
    WORLD_CHECK_PORTABLE,       // with the opposite of `settings.portable`
    WORLD_CHECK_RESTORED,       // in a fresh world at every tick, from the bytes of a snapshot
    WORLD_CHECK_RECORDED,       // against a recording's own hashes
    WORLD_CHECK_ROLLED_BACK,    // every few ticks are undone and made again; reported only if no other way differs
} world_check_way;

// Zero is the default.
typedef struct world_check_def {
    const char *path;           // a level or a recording; NULL for the world as `setup` leaves it
    const char *const *plugins; // paths, ending with NULL

    // Registers code in each new world, after the plug-ins. Fails with `return world_fail(w, …)`. All the worlds of a
    // way get the same `context`, so clear whatever the game keeps there, or state that hides in it goes unseen.
    bool (*setup)(world *w, void *context);

    // A recording brings its own rate, seed, rules and inputs.
    world_settings settings;
    const char *inputs; // a file, as for `worldd run --inputs`

    // The length is their sum. By default, a whole recording; for a level, the default seconds or all its inputs.
    uint64_t ticks;
    double seconds;

    // The real time that loading, or any one tick, may take. A way that takes longer has crashed. It uses SIGALRM.
    uint32_t timeout_seconds;

    // A program and its arguments, ending with NULL, whose first call of world_check has this same definition. That
    // call becomes the second process and never returns. Without one, the second process is a fork, in which code
    // and static variables keep their addresses.
    const char *const *command;

    // Starts the second process only when time() has moved on. A plug-in that imports a clock turns this on.
    bool outwait_clock;

    // Fails a check that would pass with warnings.
    bool strict;

    // Both are optional. The first is called in the plain run's process, to add a log sink; the second in the caller's.
    void (*watch)(world *w, void *context);
    void (*progress)(uint64_t tick, uint64_t last_tick, void *context);
    void *context;
    WORLD_RESERVED;
} world_check_def;

typedef enum world_check_outcome {
    WORLD_CHECK_PASSED,
    WORLD_CHECK_DIFFERED,
    WORLD_CHECK_CRASHED,  // a way's process died, or could not go on where the plain run could
    WORLD_CHECK_UNUSABLE, // a file or a plug-in cannot be used
    WORLD_CHECK_WARNED,   // every way agreed, but there are warnings and the check is strict
} world_check_outcome;

// Text is UTF-8, cut to fit, and empty where it is unknown. It may hold users' text, control characters included.
typedef struct world_check_result {
    world_check_outcome outcome;
    world_check_way way;
    uint64_t tick; // the first that differs or was not finished; after a pass, the last
    uint64_t hash; // the plain run's, at the last tick that it was compared at

    // The first write that differs.
    world_entity entity; // 0 if the state is no entity's
    char entity_name[128];
    char property[256];
    char expected[256], actual[256]; // as JSON: in the plain run, and in `way`
    char writer[256];                // such as `system "wind"`

    const char *hint;    // the likely cause, in one line; never NULL
    char message[2048];  // all of the above, in lines for people
    char warnings[2048]; // a line for each kind of suspect function that a plug-in's file imports
    WORLD_RESERVED;
} world_check_result;

// True if it passed. Files must be regular ones, since each way reads them for itself.
WORLD_API bool world_check(const world_check_def *def, world_check_result *result);

// "twice", "second-process" and so on.
WORLD_API const char *world_check_way_name(world_check_way way);

#endif
