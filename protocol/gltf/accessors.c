// Accessors: typed arrays in buffer views. All are checked against their views first, so reading needs no checks.

#include <math.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/value.h"
#include "protocol/gltf/gltf.h"

enum { I8 = 5120, U8, I16, U16, U32 = 5125, F32 };

// 0 if there is no such type.
static size_t component_bytes(size_t type)
{
    static const size_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    return type >= I8 && type <= F32 ? sizes[type - I8] : 0;
}

static size_t lanes_of(const char *type)
{
    static const struct {
        const char *name;
        size_t lanes;
    } types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}};
    for (size_t i = 0; i < WORLD_COUNT(types); i++) {
        if (text_equal(types[i].name, type)) {
            return types[i].lanes;
        }
    }
    return 0;
}

static bool read_component_type(gltf_reader *reader, world_value entry, gltf_span *span)
{
    return gltf_size(reader, entry, "componentType", &span->component_type) &&
           (component_bytes(span->component_type) > 0 ||
            gltf_fail(reader, "componentType", "expected 5120, 5121, 5122, 5123, 5125 or 5126"));
}

static bool locate(gltf_reader *reader, world_value entry, gltf_span *span)
{
    span->view = GLTF_NONE;
    if (!gltf_index(reader, entry, "bufferView", "bufferViews", reader->views.count, &span->view) ||
        !gltf_size(reader, entry, "byteOffset", &span->offset_bytes)) {
        return false;
    }
    if (span->view == GLTF_NONE || span->count == 0) {
        return true;
    }
    const gltf_view *view = &reader->views.items[span->view];
    size_t element_bytes = span->lanes * component_bytes(span->component_type);
    span->stride_bytes = view->stride_bytes > 0 ? view->stride_bytes : element_bytes;
    if (span->stride_bytes < element_bytes) {
        return gltf_fail(reader, "bufferView", "its byteStride of %zu is less than an element's %zu bytes",
                         span->stride_bytes, element_bytes);
    }
    size_t end = span->offset_bytes + ((span->count - 1) * span->stride_bytes) + element_bytes;
    return end <= view->size_bytes ||
           world_error_set(reader->error, WORLD_INVALID,
                           "ends at byte %zu, past the end of bufferViews[%zu], which has %zu", end, span->view,
                           view->size_bytes);
}

static bool locate_sparse(gltf_reader *reader, world_value sparse, gltf_accessor *accessor)
{
    world_value indices = world_value_get(sparse, "indices");
    world_value values = world_value_get(sparse, "values");
    size_t count = 0;
    if (!gltf_require(reader, sparse, "count") || !gltf_size(reader, sparse, "count", &count)) {
        return false;
    }
    if (count > accessor->dense.count) {
        return gltf_fail(reader, "count", "is more than the accessor's %zu", accessor->dense.count);
    }
    accessor->sparse_indices = (gltf_span){.count = count, .lanes = 1};
    accessor->sparse_values =
        (gltf_span){.count = count, .lanes = accessor->dense.lanes, .component_type = accessor->dense.component_type};
    if (!gltf_require(reader, indices, "bufferView") ||
        !read_component_type(reader, indices, &accessor->sparse_indices) ||
        !locate(reader, indices, &accessor->sparse_indices)) {
        return world_error_within(reader->error, "indices");
    }
    return (gltf_require(reader, values, "bufferView") && locate(reader, values, &accessor->sparse_values)) ||
           world_error_within(reader->error, "values");
}

static bool add_accessor(gltf_reader *reader, const world_item *item, void *context)
{
    world_value entry = item->value;
    gltf_accessor accessor = {
        .dense.lanes = lanes_of(text_or_empty(world_value_text(world_value_get(entry, "type")))),
        .is_normalized = world_value_boolean(world_value_get(entry, "normalized")),
        .min = world_value_get(entry, "min"),
        .max = world_value_get(entry, "max"),
        .merged_into = GLTF_NONE,
    };
    if (accessor.dense.lanes == 0) {
        return gltf_fail(reader, "type", "expected SCALAR, VEC2, VEC3, VEC4, MAT2, MAT3 or MAT4");
    }
    if (!gltf_require(reader, entry, "count") || !gltf_size(reader, entry, "count", &accessor.dense.count) ||
        !read_component_type(reader, entry, &accessor.dense) || !locate(reader, entry, &accessor.dense)) {
        return false;
    }
    world_value sparse = world_value_get(entry, "sparse");
    if (!value_is_nothing(sparse) && !locate_sparse(reader, sparse, &accessor)) {
        return world_error_within(reader->error, "sparse");
    }
    array_push(&reader->accessors, accessor);
    return true;
}

bool gltf_list_accessors(gltf_reader *reader)
{
    return gltf_each(reader, reader->source->document, "accessors", add_accessor, NULL);
}

gltf_accessor *gltf_find_accessor(gltf_reader *reader, world_value object, const char *key, size_t lanes)
{
    size_t index = 0;
    if (!gltf_require(reader, object, key) ||
        !gltf_index(reader, object, key, "accessors", reader->accessors.count, &index)) {
        return NULL;
    }
    gltf_accessor *accessor = &reader->accessors.items[index];
    if (accessor->dense.lanes != lanes) {
        gltf_fail(reader, key, "accessors[%zu] has %zu numbers to an element, not %zu", index, accessor->dense.lanes,
                  lanes);
        return NULL;
    }
    return accessor;
}

// Reading

bool gltf_spend(gltf_reader *reader, size_t numbers)
{
    reader->spent_numbers += numbers;
    return reader->spent_numbers <= GLTF_MAX_NUMBERS ||
           world_error_set(reader->error, WORLD_LIMIT, "a model's meshes and animations have %zu numbers at most",
                           GLTF_MAX_NUMBERS);
}

static double load(const gltf_span *span, const uint8_t *view, size_t element, size_t lane)
{
    const uint8_t *at =
        view + span->offset_bytes + (element * span->stride_bytes) + (lane * component_bytes(span->component_type));
    float number;
    switch (span->component_type) {
    case I8:
        return (int8_t)at[0];
    case U8:
        return at[0];
    case I16:
        return (int16_t)(at[0] | (at[1] << 8));
    case U16:
        return at[0] | (at[1] << 8);
    case U32:
        return bytes_load_u32(at);
    default:
        memcpy(&number, at, sizeof number);
        return number;
    }
}

double gltf_normalize(const gltf_accessor *accessor, double stored)
{
    static const double largest[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    size_t type = accessor->dense.component_type;
    if (!accessor->is_normalized || type > U16) {
        return stored;
    }
    double number = stored / largest[type - I8];
    return number < -1 ? -1 : number;
}

static bool copy_element(gltf_reader *reader, const gltf_accessor *accessor, const gltf_span *span, const uint8_t *view,
                         size_t element, double *to)
{
    for (size_t lane = 0; lane < span->lanes; lane++) {
        to[lane] = gltf_normalize(accessor, load(span, view, element, lane));
        if (!isfinite(to[lane])) {
            return world_error_set(reader->error, WORLD_INVALID, "%s %zu of accessors[%td] is NaN or infinite",
                                   span == &accessor->dense ? "element" : "sparse value", element,
                                   accessor - reader->accessors.items);
        }
    }
    return true;
}

bool gltf_read_accessor(gltf_reader *reader, const gltf_accessor *accessor, gltf_numbers *numbers)
{
    const gltf_span *dense = &accessor->dense, *indices = &accessor->sparse_indices, *values = &accessor->sparse_values;
    const gltf_span *spans[] = {dense, indices, values};
    const uint8_t *views[WORLD_COUNT(spans)] = {NULL};
    numbers->count = 0;
    for (size_t i = 0; i < WORLD_COUNT(spans); i++) {
        if (spans[i]->count > 0 && spans[i]->view != GLTF_NONE) {
            bool done = gltf_view_bytes(reader, spans[i]->view, &views[i]);
            if (!done || views[i] == NULL) {
                return done;
            }
        }
    }
    size_t lanes = dense->lanes;
    if (!gltf_spend(reader, dense->count * lanes)) {
        return false;
    }
    array_extend(numbers, dense->count * lanes);
    for (size_t i = 0; views[0] != NULL && i < dense->count; i++) {
        if (!copy_element(reader, accessor, dense, views[0], i, &numbers->items[i * lanes])) {
            return false;
        }
    }
    for (size_t i = 0; views[1] != NULL && views[2] != NULL && i < indices->count; i++) {
        double index = load(indices, views[1], i, 0);
        if (!(index >= 0 && index < (double)dense->count)) {
            return world_error_set(reader->error, WORLD_INVALID,
                                   "sparse index %zu of accessors[%td] is outside its %zu elements", i,
                                   accessor - reader->accessors.items, dense->count);
        }
        if (!copy_element(reader, accessor, values, views[2], i, &numbers->items[(size_t)index * lanes])) {
            return false;
        }
    }
    return true;
}

void gltf_write_floats(world_writer *out, const char *key, const gltf_numbers *numbers)
{
    world_write_array(out, key);
    for (size_t i = 0; i < numbers->count; i++) {
        world_write_number(out, NULL, (float)numbers->items[i]);
    }
    world_write_end(out);
}
