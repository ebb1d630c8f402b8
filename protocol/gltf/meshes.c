// Meshes: the bounds of each, and its primitives merged into one list of triangles.

#include "base/value.h"
#include "protocol/gltf/gltf.h"

enum { TRIANGLES = 4, STRIP, FAN };

// The mesh in hand. Its arrays serve one mesh after another.
typedef struct merged_mesh {
    world_writer *out;
    size_t index;
    bool has_bounds;
    float min[3], max[3];
    gltf_numbers positions, scratch;
    ARRAY(uint32_t) indices;
} merged_mesh;

static void include_point(merged_mesh *mesh, const double *point)
{
    for (size_t axis = 0; axis < 3; axis++) {
        float at = (float)point[axis];
        mesh->min[axis] = mesh->has_bounds && mesh->min[axis] < at ? mesh->min[axis] : at;
        mesh->max[axis] = mesh->has_bounds && mesh->max[axis] > at ? mesh->max[axis] : at;
    }
    mesh->has_bounds = true;
}

// For vertices that cannot be read: the JSON states their bounds too.
static bool include_corner(gltf_reader *reader, merged_mesh *mesh, const gltf_accessor *accessor, world_value corner,
                           const char *key)
{
    float stored[3] = {0};
    if (!gltf_floats(reader, corner, key, stored, 3)) {
        world_error_within(reader->error, "accessors[%td]", accessor - reader->accessors.items);
        reader->error->has_path = false; // its path starts at the top of the file
        return false;
    }
    if (!value_is_nothing(corner)) {
        include_point(mesh, (double[]){gltf_normalize(accessor, stored[0]), gltf_normalize(accessor, stored[1]),
                                       gltf_normalize(accessor, stored[2])});
    }
    return true;
}

// Primitives often share their vertices, which are then taken once. Points and lines add only to the bounds.
static bool add_vertices(gltf_reader *reader, merged_mesh *mesh, gltf_accessor *vertices, bool has_faces)
{
    if (vertices->merged_into == mesh->index) {
        return true;
    }
    if (!gltf_read_accessor(reader, vertices, &mesh->scratch)) {
        return false;
    }
    if (mesh->scratch.count == 0) {
        return include_corner(reader, mesh, vertices, vertices->min, "min") &&
               include_corner(reader, mesh, vertices, vertices->max, "max");
    }
    for (size_t i = 0; i < mesh->scratch.count; i += 3) {
        include_point(mesh, &mesh->scratch.items[i]);
    }
    if (has_faces) {
        vertices->merged_into = mesh->index;
        vertices->first_vertex = mesh->positions.count / 3;
        ARRAY_EACH(&mesh->scratch, number) {
            array_push(&mesh->positions, *number);
        }
    }
    return true;
}

// Leaves in the scratch array the vertices in the order in which they are drawn.
static bool read_order(gltf_reader *reader, merged_mesh *mesh, const gltf_accessor *indices, size_t vertex_count)
{
    if (indices == NULL) {
        mesh->scratch.count = 0;
        for (size_t i = 0; i < vertex_count; i++) {
            array_push(&mesh->scratch, (double)i);
        }
        return gltf_spend(reader, vertex_count);
    }
    if (!gltf_read_accessor(reader, indices, &mesh->scratch)) {
        return world_error_within(reader->error, "indices");
    }
    for (size_t i = 0; i < mesh->scratch.count; i++) {
        double index = mesh->scratch.items[i];
        if (index < 0 || index >= (double)vertex_count || index != (uint32_t)index) {
            return gltf_fail(reader, "indices", "element %zu of accessors[%td] is %.10g, but there are %zu vertices", i,
                             indices - reader->accessors.items, index, vertex_count);
        }
    }
    return true;
}

static bool add_triangles(gltf_reader *reader, merged_mesh *mesh, size_t mode, size_t first_vertex)
{
    if (mode != TRIANGLES && !gltf_spend(reader, 2 * mesh->scratch.count)) {
        return false;
    }
    for (size_t i = 0; i + 2 < mesh->scratch.count; i += mode == TRIANGLES ? 3 : 1) {
        // Every other triangle of a strip is turned over, so that all face the same way.
        size_t odd = mode == STRIP ? i % 2 : 0;
        size_t corners[] = {mode == FAN ? i + 1 : i, mode == FAN ? i + 2 : i + 1 + odd, mode == FAN ? 0 : i + 2 - odd};
        for (size_t corner = 0; corner < 3; corner++) {
            array_push(&mesh->indices, (uint32_t)first_vertex + (uint32_t)mesh->scratch.items[corners[corner]]);
        }
    }
    return true;
}

static bool add_primitive(gltf_reader *reader, const world_item *item, void *context)
{
    merged_mesh *mesh = context;
    world_value attributes = world_value_get(item->value, "attributes");
    size_t mode = TRIANGLES;
    if (!gltf_size(reader, item->value, "mode", &mode) ||
        (mode > FAN && !gltf_fail(reader, "mode", "expected 0 to 6"))) {
        return false;
    }
    if (value_is_nothing(world_value_get(attributes, "POSITION"))) {
        return true;
    }
    gltf_accessor *vertices = gltf_find_accessor(reader, attributes, "POSITION", 3);
    if (vertices == NULL) {
        return world_error_within(reader->error, "attributes");
    }
    const gltf_accessor *indices = NULL;
    if (!value_is_nothing(world_value_get(item->value, "indices"))) {
        indices = gltf_find_accessor(reader, item->value, "indices", 1);
        if (indices == NULL) {
            return false;
        }
    }
    world_value draco = world_value_get(world_value_get(item->value, "extensions"), "KHR_draco_mesh_compression");
    if (draco.bytes != NULL && vertices->dense.view == GLTF_NONE) {
        reader->has_compression = true;
        return include_corner(reader, mesh, vertices, vertices->min, "min") &&
               include_corner(reader, mesh, vertices, vertices->max, "max");
    }
    if (!add_vertices(reader, mesh, vertices, mode >= TRIANGLES)) {
        return world_error_within(reader->error, "attributes.POSITION");
    }
    return mode < TRIANGLES || vertices->merged_into != mesh->index ||
           (read_order(reader, mesh, indices, vertices->dense.count) &&
            add_triangles(reader, mesh, mode, vertices->first_vertex));
}

static bool write_mesh(gltf_reader *reader, const world_item *item, void *context)
{
    static const float origin[3] = {0};
    merged_mesh *mesh = context;
    world_writer *out = mesh->out;
    mesh->index = reader->mesh_count++;
    mesh->has_bounds = false;
    mesh->positions.count = mesh->indices.count = 0;
    if (!gltf_each(reader, item->value, "primitives", add_primitive, mesh)) {
        return false;
    }
    world_write_object(out, NULL);
    if (mesh->indices.count > 0) {
        world_write_array(out, "indices");
        ARRAY_EACH(&mesh->indices, index) {
            world_write_number(out, NULL, *index);
        }
        world_write_end(out);
    }
    level_write_floats(out, "max", mesh->has_bounds ? mesh->max : origin, 3);
    level_write_floats(out, "min", mesh->has_bounds ? mesh->min : origin, 3);
    gltf_write_name(item->value, out);
    if (mesh->indices.count > 0) {
        gltf_write_floats(out, "positions", &mesh->positions);
    }
    world_write_end(out);
    return true;
}

bool gltf_write_meshes(gltf_reader *reader, world_writer *out)
{
    merged_mesh mesh = {.out = out};
    world_write_array(out, "meshes");
    bool done = gltf_each(reader, reader->source->document, "meshes", write_mesh, &mesh);
    world_write_end(out);
    array_free(&mesh.positions);
    array_free(&mesh.scratch);
    array_free(&mesh.indices);
    return done;
}
