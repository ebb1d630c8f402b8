// Random histories, played on a world and on a naive model of the hierarchy: a flat list in doubles, with no cache.

#include "tests/dice.h"
#include "tests/support.h"

#include <math.h>

enum { NODES = 150, MOVES = 2500, NONE = -1 };

typedef struct node {
    world_entity id; // stays after deletion, to be tried as a stale id
    bool alive;
    int parent;
    world_transform local;
    world_vec3 velocity;
} node;

typedef struct model {
    node nodes[NODES];
} model;

typedef struct game {
    world *w;
    dice d;
    bool uneven; // scales may stretch and mirror
    model now, saved;
    world_snapshot *snapshot;
    uint64_t saved_hash;
} game;

typedef struct point {
    double x, y, z;
} point;

// The origin and the ends of the three axes settle an affine map.
static const point corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// Scales, turns by (w^2 - u.u) v + 2 (u.v) u + 2 w (u x v), and moves.
static point to_parent(const world_transform *local, point p)
{
    point v = {p.x * local->scale.x, p.y * local->scale.y, p.z * local->scale.z};
    point u = {local->rotation.x, local->rotation.y, local->rotation.z};
    double w = local->rotation.w;
    double kept = w * w - (u.x * u.x + u.y * u.y + u.z * u.z);
    double along = 2 * (u.x * v.x + u.y * v.y + u.z * v.z);
    return (point){kept * v.x + along * u.x + 2 * w * (u.y * v.z - u.z * v.y) + local->position.x,
                   kept * v.y + along * u.y + 2 * w * (u.z * v.x - u.x * v.z) + local->position.y,
                   kept * v.z + along * u.z + 2 * w * (u.x * v.y - u.y * v.x) + local->position.z};
}

static point to_world(const model *m, int index, point p)
{
    for (; index != NONE; index = m->nodes[index].parent) {
        p = to_parent(&m->nodes[index].local, p);
    }
    return p;
}

static bool is_within(const model *m, int index, int ancestor)
{
    while (index != NONE && index != ancestor) {
        index = m->nodes[index].parent;
    }
    return index != NONE;
}

static bool near(point a, point b)
{
    return fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z) <= 1e-4 * (1 + fabs(b.x) + fabs(b.y) + fabs(b.z));
}

static world_entity id_of(const game *g, int index)
{
    return index == NONE ? 0 : g->now.nodes[index].id;
}

static world_vec3 any_vec3(game *g, double low, double high)
{
    float x = (float)dice_between(&g->d, low, high);
    float y = (float)dice_between(&g->d, low, high);
    return (world_vec3){x, y, (float)dice_between(&g->d, low, high)};
}

static world_transform any_transform(game *g)
{
    world_vec3 position = any_vec3(g, -3, 3);
    world_quat rotation = world_quat_from_rotation_vector(any_vec3(g, -3, 3));
    world_vec3 scale = any_vec3(g, 0.8, 1.25);
    if (!g->uneven) {
        scale.y = scale.z = scale.x;
    } else if (dice_below(&g->d, 4) == 0) {
        scale.y = -scale.y;
    }
    return (world_transform){position, rotation, scale};
}

static int any_parent(game *g)
{
    int index = (int)dice_below(&g->d, NODES);
    return g->now.nodes[index].alive ? index : NONE;
}

static void check_node(game *g, int index)
{
    const node *n = &g->now.nodes[index];
    cr_assert_eq(world_exists(g->w, n->id), n->alive);
    if (!n->alive) {
        return;
    }
    cr_assert_eq(world_get_parent(g->w, n->id), id_of(g, n->parent));
    world_matrix matrix = world_get_matrix(g->w, n->id);
    for (size_t i = 0; i < WORLD_COUNT(corners); i++) {
        point p = corners[i];
        world_vec3 found = world_matrix_apply(&matrix, (world_vec3){(float)p.x, (float)p.y, (float)p.z});
        cr_assert(near((point){found.x, found.y, found.z}, to_world(&g->now, index, p)), "node %d at tick %d", index,
                  (int)world_tick(g->w));
    }
}

static void create(game *g, int index)
{
    node n = {.alive = true, .parent = any_parent(g)};
    n.local = any_transform(g);
    world_entity_def def = {.parent = id_of(g, n.parent), .transform = n.local};
    if (dice_below(&g->d, 8) == 0) {
        n.velocity = any_vec3(g, -5, 5);
        def.components =
            test_json("{'velocity':{'linear':[%.9g,%.9g,%.9g]}}", n.velocity.x, n.velocity.y, n.velocity.z);
    }
    n.id = world_spawn(g->w, &def);
    assert_ok(g->w, n.id != 0);
    for (int i = 0; i < NODES; i++) {
        cr_assert_neq(g->now.nodes[i].id, n.id);
    }
    g->now.nodes[index] = n;
}

static void delete_subtree(game *g, int index)
{
    size_t count = 0;
    for (int i = 0; i < NODES; i++) {
        if (g->now.nodes[i].alive && is_within(&g->now, i, index)) {
            g->now.nodes[i].alive = false;
            count++;
        }
    }
    cr_assert_eq(world_delete_entity(g->w, id_of(g, index), false), count);
}

// The model does not solve for the local transform. It takes the world's, and checks that nothing moved: the whole
// entity, or its origin where a shear may be lost.
static void reparent(game *g, int index, bool preserve)
{
    node *n = &g->now.nodes[index];
    int parent = any_parent(g);
    if (is_within(&g->now, parent, index)) {
        assert_fails(g->w, world_set_parent(g->w, n->id, id_of(g, parent), preserve), WORLD_CYCLE);
        return;
    }
    model before = g->now;
    assert_ok(g->w, world_set_parent(g->w, n->id, id_of(g, parent), preserve));
    n->parent = parent;
    n->local = preserve ? world_get_transform(g->w, n->id) : world_transform_identity();
    for (size_t i = 0; preserve && i < (g->uneven ? 1 : WORLD_COUNT(corners)); i++) {
        cr_assert(near(to_world(&g->now, index, corners[i]), to_world(&before, index, corners[i])));
    }
}

static void place(game *g, int index)
{
    node *n = &g->now.nodes[index];
    n->local = any_transform(g);
    assert_ok(g->w, world_set_transform(g->w, n->id, &n->local));
}

// Only some ticks are followed by reading everything, so that the cache is often partly stale.
static void step(game *g)
{
    test_step(g->w, 1);
    bool read_all = dice_below(&g->d, 3) == 0;
    size_t alive = 0;
    for (int i = 0; i < NODES; i++) {
        node *n = &g->now.nodes[i];
        n->local.position = world_vec3_add(n->local.position, world_vec3_scale(n->velocity, 1 / 60.0F));
        alive += n->alive;
    }
    cr_assert_eq(world_entity_count(g->w), alive);
    if (dice_below(&g->d, 4) == 0) {
        world_update_matrices(g->w);
    }
    for (int i = 0; read_all && i < NODES; i++) {
        check_node(g, i);
    }
}

static void save(game *g)
{
    world_snapshot_release(g->snapshot);
    g->snapshot = world_snapshot_take(g->w);
    g->saved = g->now;
    g->saved_hash = world_hash(g->w);
}

static void restore(game *g)
{
    assert_ok(g->w, world_restore(g->w, g->snapshot));
    cr_assert_eq(world_hash(g->w), g->saved_hash);
    g->now = g->saved;
}

static void move(game *g)
{
    int index = (int)dice_below(&g->d, NODES);
    uint32_t roll = dice_below(&g->d, 100);
    if (roll < 8) {
        step(g);
    } else if (roll < 10) {
        save(g);
    } else if (roll < 11) {
        restore(g);
    } else if (!g->now.nodes[index].alive) {
        create(g, index);
    } else if (roll < 18) {
        delete_subtree(g, index);
    } else if (roll < 60) {
        reparent(g, index, roll < 50);
    } else {
        place(g, index);
    }
    check_node(g, (int)dice_below(&g->d, NODES));
}

static void play(bool uneven)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        game g = {.w = test_world(&(world_settings){.portable = seed % 2}), .d = {seed}, .uneven = uneven};
        save(&g);
        for (int i = 0; i < MOVES; i++) {
            move(&g);
        }
        world_snapshot_release(g.snapshot);
        test_finish(g.w);
    }
}

Test(hierarchy_model, agrees_with_the_world_through_random_histories)
{
    play(false);
}

Test(hierarchy_model, agrees_with_the_world_when_scales_stretch_and_mirror)
{
    play(true);
}
