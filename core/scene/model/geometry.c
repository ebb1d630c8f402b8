// The bounds and the triangles of a whole model, and the command that gives bounds to clients.

#include "base/finite.h"
#include "scene/model/data.h"
#include "scene/scene.h"

static world_vec3 place(const model_node *node, world_vec3 point)
{
    world_vec3 p = world_matrix_apply(&node->matrix, point);
    return (world_vec3){finite_float(p.x), finite_float(p.y), finite_float(p.z)};
}

static void widen(float *min, float *max, float number)
{
    *min = number < *min ? number : *min;
    *max = number > *max ? number : *max;
}

model_box model_bounds(const model_data *model)
{
    model_box whole = {0};
    for (const model_node *node = model->nodes; node < model->nodes + model->node_count; node++) {
        model_box box = node->mesh >= 0 ? model->meshes[node->mesh].bounds : (model_box){0};
        for (unsigned corner = 0; box.known && corner < 8; corner++) {
            world_vec3 p =
                place(node, (world_vec3){corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                                         corner & 4 ? box.max.z : box.min.z});
            whole = whole.known ? whole : (model_box){p, p, true};
            widen(&whole.min.x, &whole.max.x, p.x);
            widen(&whole.min.y, &whole.max.y, p.y);
            widen(&whole.min.z, &whole.max.z, p.z);
        }
    }
    return whole;
}

static bool mirrors(const world_matrix *matrix)
{
    world_vec3 rows[3];
    for (size_t i = 0; i < 3; i++) {
        rows[i] = (world_vec3){matrix->rows[i][0], matrix->rows[i][1], matrix->rows[i][2]};
    }
    return world_vec3_dot(rows[0], world_vec3_cross(rows[1], rows[2])) < 0;
}

static void gather_mesh(const model_node *node, const model_mesh *mesh, model_triangles *out)
{
    uint32_t first = (uint32_t)out->vertices.count;
    for (const float *p = mesh->positions; p < mesh->positions + 3 * mesh->vertex_count; p += 3) {
        array_push(&out->vertices, place(node, (world_vec3){p[0], p[1], p[2]}));
    }
    size_t second = mirrors(&node->matrix) ? 2 : 1;
    for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * mesh->triangle_count; corners += 3) {
        array_push(&out->indices, first + corners[0]);
        array_push(&out->indices, first + corners[second]);
        array_push(&out->indices, first + corners[3 - second]);
    }
}

bool model_gather(const model_data *model, model_triangles *out, world_error *error)
{
    const model_node *end = model->nodes + model->node_count;
    size_t vertices = 0;
    size_t triangles = 0;
    for (const model_node *node = model->nodes; node < end; node++) {
        vertices += node->mesh >= 0 ? model->meshes[node->mesh].vertex_count : 0;
        triangles += node->mesh >= 0 ? model->meshes[node->mesh].triangle_count : 0;
    }
    if (vertices > MODEL_MAX_GATHERED || triangles > MODEL_MAX_GATHERED) {
        return world_error_set(error, WORLD_LIMIT, "has %zu vertices and %zu triangles; the most of either is %d",
                               vertices, triangles, MODEL_MAX_GATHERED);
    }
    for (const model_node *node = model->nodes; node < end; node++) {
        if (node->mesh >= 0) {
            gather_mesh(node, &model->meshes[node->mesh], out);
        }
    }
    return true;
}

static bool run_bounds(world *w, const world_invocation *call)
{
    const models *self = &scene_of(w)->models;
    world_entity entity = call->params[0].entity;
    bool is_whole = schema_has_id(self->model, entity);
    if (!is_whole && !schema_has_id(self->node, entity)) {
        return world_fail(w, WORLD_NOT_FOUND, "%s has neither a model nor a modelNode",
                          entity_label_of(&w->store, entity).text);
    }
    size_t slot = id_slot(entity);
    const model_data *model = model_data_of(w, column_text(&(is_whole ? self->model : self->node)->columns[0], slot));
    if (model == NULL) {
        return false;
    }
    size_t mesh = (size_t)COLUMN_GET(&self->node->columns[NODE_MESH], int32_t, slot);
    model_box box = mesh < model->mesh_count ? model->meshes[mesh].bounds : (model_box){0};
    box = is_whole ? model_bounds(model) : box;
    if (box.known) {
        world_write_floats(call->result, "min", (float[]){box.min.x, box.min.y, box.min.z}, 3);
        world_write_floats(call->result, "max", (float[]){box.max.x, box.max.y, box.max.z}, 3);
    }
    return true;
}

void model_bounds_install(world *w)
{
    static const world_field params[] = {{"entity", WORLD_ENTITY, "A model, or one of its nodes.", .required = true}};
    world_register_command(w, &(world_command_def){"bounds", "Gives the box around a model or a node's mesh.",
                                                   WORLD_FIELDS(params), .run = run_bounds});
}
