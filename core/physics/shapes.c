// A hull or a mesh is cached under a digest of all that it is built from, so a cached one is what a fresh one would be.

#include "physics/shapes.h"

#include "base/memory.h"
#include "physics/geometry/hull.h"
#include "physics/geometry/mesh.h"
#include "scene/assets.h"
#include "scene/model/data.h"
#include "scene/scene.h"
#include "store/field.h"

enum { MAX_POINTS = 1 << 20, MOST_CHECKED = 1024 };

typedef struct shape_entry {
    shape made;
    hull *solid;
    mesh *surface;
    uint64_t key;
    size_t users;
} shape_entry;

struct shape_entries {
    map by_key, by_address; // to an entry; an address is that of its hull or mesh
};

// What a cylinder, a hull or a mesh is built from.
typedef struct source {
    uint32_t form;
    world_value points; // or else
    const char *asset;
    const model_data *model; // NULL until it is there
    int32_t place;           // of a mesh, or -1
    uint64_t digest;         // of the points or the model
} source;

static void name_own_model(const models *own, world_entity entity, source *from)
{
    if (schema_has_id(own->model, entity)) {
        from->asset = column_text(&own->model->columns[0], id_slot(entity));
    } else if (schema_has_id(own->node, entity)) {
        int32_t place = COLUMN_GET(&own->node->columns[NODE_MESH], int32_t, id_slot(entity));
        from->place = from->place >= 0 ? from->place : place;
        from->asset = from->place >= 0 ? column_text(&own->node->columns[NODE_ASSET], id_slot(entity)) : "";
    }
}

// Leaves an error in the world if the model is named but not there.
static source source_of(world *w, const world_datum *form, world_entity entity)
{
    source from = {.form = form[FORM].choice, .asset = "", .place = -1};
    world_value points = form[FORM_POINTS].value;
    if (from.form == FORM_HULL && world_value_first(points).value.bytes != NULL) {
        from.points = points;
        from.digest = map_digest(points.bytes, world_value_size(points));
    } else if (from.form != FORM_CYLINDER) {
        from.asset = text_or_empty(form[FORM_ASSET].text);
        from.place = (int32_t)form[FORM_MESH_PLACE].number;
        if (from.asset[0] == 0) {
            name_own_model(&scene_of(w)->models, entity, &from);
        }
        from.model = from.asset[0] != 0 ? model_data_of(w, from.asset) : NULL;
    }
    if (from.model != NULL) {
        const blob *data = COLUMN_GET(&scene_of(w)->assets->columns[ASSET_DATA], blob *, assets_require(w, from.asset));
        from.digest = data != NULL ? data->digest : 0;
    }
    return from;
}

static bool is_missing(const source *from)
{
    return from->form != FORM_CYLINDER && from->points.bytes == NULL && from->model == NULL;
}

static bool read_points(world_value points, model_triangles *out, world_error *error)
{
    static const world_field point = {"point", WORLD_VEC3, .min = -SHAPE_LARGEST, .max = SHAPE_LARGEST};
    WORLD_EACH_ITEM(points, item) {
        world_datum read;
        if (item.index == MAX_POINTS) {
            return world_error_set(error, WORLD_LIMIT, "a hull is wrapped around %d points at most", MAX_POINTS);
        }
        if (!field_read(NULL, &point, item.value, &read, error)) {
            return world_error_within(error, "[%zu]", item.index);
        }
        array_push(&out->vertices, read.vec3);
    }
    return true;
}

static bool gather(const source *from, model_triangles *out, world_error *error)
{
    if (from->model == NULL) {
        return read_points(from->points, out, error);
    }
    if (from->place < 0) {
        return model_gather(from->model, out, error);
    }
    if ((size_t)from->place >= from->model->mesh_count) {
        return world_error_set(error, WORLD_NOT_FOUND, "has no mesh %d; it has %zu, counted from 0", from->place,
                               from->model->mesh_count);
    }
    model_data alone = *from->model;
    model_node node = {.mesh = from->place, .matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
    alone.nodes = &node;
    alone.node_count = 1;
    return model_gather(&alone, out, error);
}

// Fills a zeroed entry's hull or mesh.
static bool build(const source *from, vec3 scale, shape_entry *entry, world_error *error)
{
    model_triangles parts = {0};
    if (from->form == FORM_CYLINDER) {
        entry->solid = hull_build_cylinder(scale);
    } else if (gather(from, &parts, error)) {
        if (from->form == FORM_HULL) {
            entry->solid = hull_build(parts.vertices.items, parts.vertices.count, scale, error);
        } else {
            entry->surface = mesh_build(parts.vertices.items, parts.vertices.count, parts.indices.items,
                                        parts.indices.count / 3, scale, error);
        }
    }
    array_free(&parts.vertices);
    array_free(&parts.indices);
    return entry->solid != NULL || entry->surface != NULL;
}

static void free_geometry(shape_entry *entry)
{
    hull_free(entry->solid);
    mesh_free(entry->surface);
}

void shapes_ask(world *w, const world_datum *form)
{
    const char *named = text_or_empty(form[FORM_ASSET].text);
    if ((form[FORM].choice == FORM_HULL || form[FORM].choice == FORM_MESH) && named[0] != 0) {
        world_use_asset(w, named);
    }
}

bool shapes_are_awaited(world *w, const world_datum *form, world_entity entity)
{
    world_error before = w->error;
    source from = source_of(w, form, entity);
    size_t slot = is_missing(&from) && from.asset[0] != 0 ? assets_require(w, from.asset) : NO_SLOT;
    w->error = before;
    return slot != NO_SLOT && assets_at(w, slot).status == WORLD_ASSET_LOADING;
}

// The cache

static shape_entry *entry_at(uint64_t value)
{
    return (shape_entry *)(uintptr_t)value; // NOLINT(performance-no-int-to-ptr): the map holds only numbers
}

static uint64_t address_of(const shape *made)
{
    return made->kind == SHAPE_HULL ? (uintptr_t)made->hull : (uintptr_t)made->mesh;
}

static shape borrow(shape_cache *cache, const source *from, vec3 scale, world_error *error)
{
    const struct {
        uint64_t digest;
        uint32_t form, has_model;
        int32_t place;
        vec3 scale;
    } recipe = {from->digest, from->form, from->model != NULL, from->place, scale};
    _Static_assert(sizeof recipe == 32, "padding would be digested");
    uint64_t key = map_digest(&recipe, sizeof recipe);
    if (cache->entries == NULL) {
        cache->entries = memory_zeroed(1, sizeof *cache->entries);
    }
    shape_entry *entry = entry_at(map_get(&cache->entries->by_key, key));
    if (entry == NULL) {
        shape_entry fresh = {.key = key};
        if (!build(from, scale, &fresh, error)) {
            return (shape){0};
        }
        fresh.made = fresh.solid != NULL ? shape_hull(fresh.solid) : shape_mesh(fresh.surface);
        entry = memory_allocate(sizeof *entry);
        *entry = fresh;
        map_set(&cache->entries->by_key, key, (uintptr_t)entry);
        map_set(&cache->entries->by_address, address_of(&entry->made), (uintptr_t)entry);
    }
    entry->users++;
    return entry->made;
}

bool shapes_check(world *w, shape_cache *cache, const world_datum *form, world_entity entity)
{
    if (form[FORM].choice != FORM_HULL && form[FORM].choice != FORM_MESH) {
        return true;
    }
    const char *named = text_or_empty(form[FORM_ASSET].text);
    if (named[0] != 0 && !assets_check(w, named, "model")) {
        return world_error_within(&w->error, "asset");
    }
    world_error before = w->error;
    source from = source_of(w, form, entity);
    w->error = before;
    if (is_missing(&from)) {
        return true;
    }
    shape trial = borrow(cache, &from, (vec3){1, 1, 1}, &w->error);
    if (cache->checked.count == MOST_CHECKED) {
        shapes_release_checked(cache);
    }
    if (trial.kind != SHAPE_NONE) {
        array_push(&cache->checked, trial);
        return true;
    }
    return from.model != NULL ? world_error_at(&w->error, "asset \"%.100s\"", from.asset)
                              : world_error_within(&w->error, "points");
}

void shapes_release_checked(shape_cache *cache)
{
    ARRAY_EACH(&cache->checked, each) {
        shapes_release(cache, each);
    }
    cache->checked.count = 0;
}

shape shapes_make(world *w, shape_cache *cache, const world_datum *form, world_entity entity, vec3 scale, bool convex)
{
    vec3 size = absolute(scale);
    float radius = (float)form[FORM_RADIUS].number;
    float height = (float)form[FORM_HEIGHT].number;
    world_error ignored;
    switch (form[FORM].choice) {
    case FORM_BOX:
        return shape_box(stretched(form[FORM_SIZE].vec3, size));
    case FORM_SPHERE:
        return shape_sphere(radius * greater(size.x, greater(size.y, size.z)));
    case FORM_CAPSULE:
        return shape_capsule(radius * greater(size.x, size.z), height * size.y);
    case FORM_PLANE:
        return convex ? (shape){0} : shape_plane();
    case FORM_CYLINDER:
        return borrow(cache, &(source){FORM_CYLINDER}, stretched((vec3){2 * radius, height, 2 * radius}, size),
                      &ignored);
    default:
        break;
    }
    world_error before = w->error;
    source from = source_of(w, form, entity);
    w->error = before;
    from.form = convex ? FORM_HULL : from.form;
    return is_missing(&from) ? (shape){0} : borrow(cache, &from, scale, &ignored);
}

void shapes_release(shape_cache *cache, shape *made)
{
    if (made->kind == SHAPE_HULL || made->kind == SHAPE_MESH) {
        shape_entry *entry =
            cache->entries != NULL ? entry_at(map_get(&cache->entries->by_address, address_of(made))) : NULL;
        if (entry != NULL && --entry->users == 0) {
            map_set(&cache->entries->by_key, entry->key, 0);
            map_set(&cache->entries->by_address, address_of(made), 0);
            free_geometry(entry);
            free(entry);
        }
    }
    *made = (shape){0};
}

uint64_t shapes_source_stamp(world *w)
{
    const world_schema *assets = scene_of(w)->assets;
    const models *own = &scene_of(w)->models;
    const uint64_t stamps[] = {
        assets->mask.stamp,
        assets->columns[ASSET_NAME].stamp,
        assets->columns[ASSET_DATA].stamp,
        assets->columns[ASSET_STATUS].stamp,
        own->model->mask.stamp,
        own->model->columns[0].stamp,
        own->node->mask.stamp,
        own->node->columns[NODE_ASSET].stamp,
        own->node->columns[NODE_MESH].stamp,
    };
    uint64_t latest = 0;
    for (size_t i = 0; i < WORLD_COUNT(stamps); i++) {
        latest = stamps[i] > latest ? stamps[i] : latest;
    }
    return latest;
}

void shapes_free(shape_cache *cache)
{
    array_free(&cache->checked);
    if (cache->entries == NULL) {
        return;
    }
    for (size_t i = 0; i < cache->entries->by_key.capacity; i++) {
        shape_entry *entry = entry_at(cache->entries->by_key.entries[i].value);
        if (entry != NULL) {
            free_geometry(entry);
            free(entry);
        }
    }
    map_free(&cache->entries->by_key);
    map_free(&cache->entries->by_address);
    free(cache->entries);
    cache->entries = NULL;
}
