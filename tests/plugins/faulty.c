// A plug-in with one planted fault, for `worldd check`. tests/plugins/meson.build builds it once for each.
//
// The fault reaches "gauge.level" of the entity "crate" at tick 25. A sound system then
// writes the same field and a second one, so that the last writer is not the guilty one.

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <world/plugin.h>

enum { FAULT_TICK = 25, NODE_COUNT = 16, LARGEST_READING = 1000000007, LONG_TIMEOUT_SECONDS = 300 };

typedef struct game {
    uint32_t calls;
    uint64_t latest_tick;
    void *nodes[NODE_COUNT];
} game;

static const world_field gauge_fields[] = {{.name = "echo", .type = WORLD_F64}, {.name = "level", .type = WORLD_F64}};

__attribute__((unused)) static bool is_due(world *w)
{
    return world_tick(w) + 1 >= FAULT_TICK;
}

// A float that nothing has written, added to a sum in which a tiny one is lost. The compiler must not see the fault.
__attribute__((unused, noinline)) static uint64_t sum_with(const float *unset)
{
    __asm__ volatile("" : "+r"(unset) : : "memory");
    float sum = 10 + *unset; // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult): the fault
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

static uint64_t reading(world *w, game *self)
{
#if defined(FAULT_COUNTER)
    static uint32_t counter;
    return is_due(w) ? ++counter : 0;
#elif defined(FAULT_ONCE)  // no later run in the process shows it again
    static uint32_t calls;
    return ++calls == FAULT_TICK;
#elif defined(FAULT_CLOCK) // in whole seconds, which quick runs would agree on
    return is_due(w) ? (uint64_t)time(NULL) : 0;
#elif defined(FAULT_RAND)
    return is_due(w) ? (uint64_t)rand() : 0; // NOLINT(cert-msc30-c,cert-msc50-cpp): the fault
#elif defined(FAULT_ADDRESSES) // the order in which a table keyed by address would list the nodes
    uint64_t order = 0;
    for (uintptr_t bucket = 0; is_due(w) && bucket < 61; bucket++) {
        for (size_t i = 0; i < NODE_COUNT; i++) {
            uint64_t mixed = (uintptr_t)self->nodes[i] * 0x9e3779b97f4a7c15U >> 40;
            order = mixed * mixed % 1000003 % 61 == bucket ? order * NODE_COUNT + i : order;
        }
    }
    return order;
#elif defined(FAULT_SORTED)    // how many nodes a sort by address would move
    uint64_t moved = 0;
    for (size_t i = 1; is_due(w) && i < NODE_COUNT; i++) {
        moved = moved * 2 + ((uintptr_t)self->nodes[i] < (uintptr_t)self->nodes[i - 1]);
    }
    return moved;
#elif defined(FAULT_HEAP)      // in a block that is used again, and so holds a zero in any ordinary run
    float *volatile block = malloc(NODE_COUNT * sizeof(float));
    ((volatile float *)block)[NODE_COUNT / 2] = 0;
    free(block);
    block = malloc(NODE_COUNT * sizeof(float));
    uint64_t sum = is_due(w) ? sum_with(&block[NODE_COUNT / 2]) : 0;
    free(block);
    return sum;
#elif defined(FAULT_STACK)     // deeper than the calls before it reach, and cleared by the tick before
    static const size_t middle = 256;
    volatile float numbers[768];
    uint64_t sum = is_due(w) ? sum_with((const float *)&numbers[middle]) : 0;
    numbers[middle] = 0;
    return sum;
#elif defined(FAULT_OUTSIDE)
    return ++self->calls >= FAULT_TICK;
#elif defined(FAULT_UNDONE) // a cache that is right in a fresh world, and wrong in one that went back
    self->latest_tick = world_tick(w) > self->latest_tick ? world_tick(w) : self->latest_tick;
    return is_due(w) ? self->latest_tick : 0;
#elif defined(FAULT_CRASH)
    if (is_due(w)) {
        abort();
    }
    return 0;
#elif defined(FAULT_HANG) // as if all but a second of a long timeout had passed, so that no sound tick is in danger
    if (is_due(w) && alarm(0) > LONG_TIMEOUT_SECONDS) {
        alarm(1);
    }
    while (is_due(w)) {
        pause();
    }
    return 0;
#elif defined(FAULT_LIBM) // the same in every way on one machine
    return (uint64_t)(100 + 100 * sinf((float)world_tick(w)) + pow(1.1, (double)(world_tick(w) % 7)));
#else
    return is_due(w) ? world_random_below(w, 100) : 0;
#endif
}

static void measure(world *w, const world_self *self)
{
    double level = (double)(reading(w, self->context) % LARGEST_READING);
    world_set_number(w, self->entity, world_find_property(w, "gauge.level"), level);
}

static void settle(world *w, world_batch *batch)
{
    double *levels = world_batch_write(batch, 0);
    double *echoes = world_batch_write(batch, 1);
    WORLD_EACH(batch, slot) {
        levels[slot] += 0.5;
        echoes[slot] += levels[slot];
    }
}

#ifdef FAULT_STAMP
static void nudge(world *w, world_batch *batch)
{
    world_vec3 *positions = (world_vec3 *)world_batch_read(batch, 0);
    WORLD_EACH(batch, slot) {
        positions[slot].y += is_due(w) ? 1.0F : 0.0F;
    }
}
#endif

static bool install(world *w, void *context)
{
    game *self = context;
    for (size_t i = 0; i < NODE_COUNT; i++) {
        self->nodes[i] = malloc(24);
    }
#ifdef FAULT_STAMP
    world_register_system(w, &(world_system_def){.name = "nudge",
                                                 .query = {.properties = {"transform.position"}, .required = {"gauge"}},
                                                 .each = nudge});
#endif
    const world_schema_def gauge = {.name = "gauge", .fields = WORLD_FIELDS(gauge_fields)};
    const world_behaviour_def meter = {.name = "meter", .update = measure, .context = self};
    const world_system_def settling = {.name = "settle",
                                       .phase = WORLD_POST_UPDATE,
                                       .query.properties = {"gauge.level", "gauge.echo"},
                                       .each = settle};
    return world_register_component(w, &gauge) != NULL && world_register_behaviour(w, &meter) &&
           world_register_system(w, &settling);
}

static void release(void *context)
{
    game *self = context;
    for (size_t i = 0; i < NODE_COUNT; i++) {
        free(self->nodes[i]);
    }
}

WORLD_PLUGIN(.name = "faulty", .context_bytes = sizeof(game), .install = install, .release = release);
