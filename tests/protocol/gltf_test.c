// The data of a model, from files that are made here.

#include <math.h>

#include "base/bytes.h"
#include "protocol/assets/type.h"
#include "tests/end_to_end/process.h"
#include "tests/support.h"

static world_writer data;
static world_buffer warnings;
static world_error error;

static void add_chunk(world_buffer *file, const char *type, const void *bytes, size_t size)
{
    bytes_put_u32(file, (uint32_t)size);
    world_buffer_append(file, type, 4);
    world_buffer_append(file, bytes, size);
}

// Reads a GLB with these members, less its last `cut` bytes. Its buffer, if `size` is not 0, is also its one view.
static bool read_glb(const char *members, const void *binary, size_t size, size_t cut)
{
    const char *views =
        scratch_text("'buffers':[{'byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],", size, size);
    char *json = (char *)scratch_text("{'asset':{'version':'2.0'},%s%s}", size > 0 ? views : "", members);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    world_buffer file = {0};
    world_buffer_append(&file, "glTF\2\0\0\0", 8);
    bytes_put_u32(&file, (uint32_t)(28 + strlen(json) + size));
    add_chunk(&file, "JSON", json, strlen(json));
    add_chunk(&file, "BIN", binary, size);
    file.size -= cut;
    world_writer_clear(&data);
    level_source source = {.name = "m.glb", .folder = scratch_path("."), .path = "m.glb", .warnings = &warnings};
    bool done = model_asset.read(&source, &file, &data, &error);
    world_buffer_free(&file);
    return done;
}

static world_value read_list(const char *key, const char *members, const void *binary, size_t size)
{
    cr_assert(read_glb(members, binary, size, 0), "%s", error.message);
    return world_value_get(world_writer_value(&data), key);
}

static const char *first_member(world_value list, const char *key)
{
    return test_print(world_value_get(world_value_at(list, 0), key));
}

Test(gltf, lists_the_default_scene_with_parents_first)
{
    world_value nodes = read_list("nodes",
                                  "'scene':1,'scenes':[{'nodes':[1]},{'nodes':[2]}],'nodes':[{'extras':{'a':1}},{},"
                                  "{'name':'top','children':[0],'translation':[1,2,3]}]",
                                  "", 0);
    cr_assert_str_eq(test_print(nodes),
                     "[{'index':2,'name':'top','position':[1,2,3]},{'extras':{'a':1},'index':0,'parent':0}]");
}

Test(gltf, a_pose_gives_back_its_matrix_even_if_mirrored_or_flat)
{
    static const float cases[][9] = {{0, 2, 0, -3, 0, 0, 0, 0, 4},  {1, 0, 0, 0, -2, 0, 0, 0, 1},
                                     {0, 0, 0, 0, 0, 2, 3, 0, 0},   {0, 0, 0, 0, 0, 0, 0, 5, 0},
                                     {-1, 0, 0, 0, -1, 0, 0, 0, 1}, {0}};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        const float *m = cases[i];
        world_value node =
            world_value_at(read_list("nodes",
                                     scratch_text("'nodes':[{'matrix':[%g,%g,%g,0,%g,%g,%g,0,%g,%g,%g,0,0,0,0,1]}]",
                                                  m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8]),
                                     "", 0),
                           0);
        float q[4] = {0, 0, 0, 1};
        WORLD_EACH_ITEM(world_value_get(node, "rotation"), lane) {
            q[lane.index] = (float)world_value_number(lane.value);
        }
        for (size_t axis = 0; axis < 3; axis++) {
            float v[3] = {0};
            world_value scale = world_value_at(world_value_get(node, "scale"), axis);
            v[axis] = scale.bytes != NULL ? (float)world_value_number(scale) : 1;
            assert_near(world_quat_rotate(world_quat_make(q[0], q[1], q[2], q[3]), world_vec3_make(v[0], v[1], v[2])),
                        m[3 * axis], m[(3 * axis) + 1], m[(3 * axis) + 2]);
        }
    }
}

Test(gltf, merges_strips_and_fans_over_shared_vertices)
{
    static const float square[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, -2};
    world_value meshes = read_list(
        "meshes",
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':4}],"
        "'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0}},{'mode':6,'attributes':{'POSITION':0}}]}]",
        square, sizeof square);
    cr_assert_str_eq(test_print(meshes), "[{'indices':[0,1,2,1,3,2,1,2,0,2,3,0],'max':[1,1,0],'min':[0,0,-2],"
                                         "'positions':[0,0,0,1,0,0,0,1,0,1,1,-2]}]");
}

Test(gltf, reads_strided_normalised_and_sparse_numbers_from_files_and_data_uris)
{
    scratch_write_bytes("a b.bin", "\x7f\0\0x\0\x80\0x\0\0\0", 11);
    world_value meshes =
        read_list("meshes",
                  "'buffers':[{'byteLength':11,'uri':'a%20b.bin'},{'byteLength':4,'uri':'data:;base64,AgAAfw=='}],"
                  "'bufferViews':[{'buffer':0,'byteLength':11,'byteStride':4},{'buffer':1,'byteLength':4}],"
                  "'accessors':[{'bufferView':0,'componentType':5120,'normalized':true,'type':'VEC3','count':3,'sparse'"
                  ":{'count':1,"
                  "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':1,'byteOffset':1}}}],"
                  "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]",
                  "", 0);
    cr_assert_str_eq(first_member(meshes, "positions"), "[1,0,0,0,-1,0,0,0,1]");
}

Test(gltf, missing_and_compressed_meshes_keep_their_bounds)
{
    world_value meshes = read_list(
        "meshes",
        "'buffers':[{'byteLength':36,'uri':'gone.bin'}],'bufferViews':[{'buffer':0,'byteLength':36}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3,'min':[0,0,0],'max':[1,2,3]},"
        "{'componentType':5126,'type':'VEC3','count':3,'min':[4,4,4],'max':[5,5,5]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},{'primitives':[{'attributes':{'POSITION':1},"
        "'extensions':{'KHR_draco_mesh_compression':{}}}]}]",
        "", 0);
    cr_assert_str_eq(test_print(meshes), "[{'max':[1,2,3],'min':[0,0,0]},{'max':[5,5,5],'min':[4,4,4]}]");
    assert_contains(world_buffer_text(&warnings), "gone.bin");
    assert_contains(world_buffer_text(&warnings), "Draco");
}

// As gltfpack lays it out: the views lie in a fallback buffer that has no data.
Test(gltf, meshopt_costs_the_triangles_and_keyframes_but_not_the_bounds_or_duration)
{
    read_list("nodes",
              "'extensionsRequired':['KHR_mesh_quantization','EXT_meshopt_compression'],"
              "'buffers':[{'byteLength':4,'uri':'data:;base64,oAAAAA=='},"
              "{'byteLength':48,'extensions':{'EXT_meshopt_compression':{'fallback':true}}}],"
              "'bufferViews':[{'buffer':1,'byteLength':48,'extensions':{'EXT_meshopt_compression':"
              "{'buffer':0,'byteLength':4,'byteStride':8,'count':6,'mode':'ATTRIBUTES'}}}],'accessors':["
              "{'bufferView':0,'componentType':5123,'normalized':true,'type':'VEC3','count':3,"
              "'min':[0,0,0],'max':[65535,0,65535]},"
              "{'bufferView':0,'componentType':5126,'type':'SCALAR','count':3,'max':[2.5]}],"
              "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[{'mesh':0}],'animations':["
              "{'samplers':[{'input':1,'output':0}],'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]",
              "", 0);
    cr_assert_str_eq(test_print(world_writer_value(&data)),
                     "{'animations':[{'channels':[],'duration':2.5,'name':'animation_0'}],"
                     "'meshes':[{'max':[1,0,1],'min':[0,0,0]}],'nodes':[{'index':0,'mesh':0}]}");
    assert_contains(world_buffer_text(&warnings), "meshopt");
    cr_assert_eq(strchr(world_buffer_text(&warnings), '\n')[1], 0, "%s", world_buffer_text(&warnings));
}

Test(gltf, a_buffer_at_a_web_address_counts_as_missing)
{
    world_value meshes = read_list(
        "meshes",
        "'buffers':[{'byteLength':36,'uri':'https://example.com/a.bin'}],'bufferViews':[{'buffer':0,'byteLength':36}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3,'min':[0,0,0],'max':[1,2,3]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]",
        "", 0);
    cr_assert_str_eq(first_member(meshes, "max"), "[1,2,3]");
    assert_contains(world_buffer_text(&warnings), "is never fetched");
}

Test(gltf, keeps_the_channels_that_move_nodes)
{
    static const float numbers[] = {0, 2, 1, 2, 3, 4, 5, 6};
    world_value clips = read_list(
        "animations",
        "'nodes':[{},{'children':[0]}],'accessors':[{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2},"
        "{'bufferView':0,'byteOffset':8,'componentType':5126,'type':'VEC3','count':2}],"
        "'animations':[{'samplers':[{'input':0,'output':1,'interpolation':'STEP'}],'channels':["
        "{'sampler':0,'target':{'node':0,'path':'weights'}},{'sampler':0,'target':{'node':0,'path':'translation'}}]}]",
        numbers, sizeof numbers);
    cr_assert_str_eq(test_print(clips), "[{'channels':[{'interpolation':'step','node':1,'path':'position',"
                                        "'times':[0,2],'values':[1,2,3,4,5,6]}],'duration':2,'name':'animation_0'}]");
}

Test(gltf, misspelt_paths_get_one_warning_and_those_of_weights_and_extensions_none)
{
    static const float times[] = {0, 2};
    read_list("animations",
              "'nodes':[{}],'accessors':[{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2}],"
              "'animations':[{},{'samplers':[{'input':0,'output':0}],'channels':["
              "{'sampler':0,'target':{'node':0,'path':'weights'}},"
              "{'sampler':0,'target':{'path':'pointer','extensions':{'KHR_animation_pointer':{}}}},"
              "{'sampler':0,'target':{'node':0,'path':'position'}},{'sampler':0,'target':{'node':0}}]}]",
              times, sizeof times);
    cr_assert_str_eq(world_buffer_text(&warnings),
                     "m.glb: animations[1].channels[2].target.path: \"position\" is not translation, rotation, scale "
                     "or weights, so the channel is left out (2 in all)\n");
}

Test(gltf, any_depth_is_legal)
{
    world_buffer chain = {0};
    for (int i = 1; i < 100000; i++) {
        world_buffer_print(&chain, "{'children':[%d]},", i);
    }
    cr_assert_eq(
        world_value_count(read_list("nodes", scratch_text("'nodes':[%s{}]", world_buffer_text(&chain)), "", 0)),
        100000);
    world_buffer_free(&chain);
}

#define ONE_MESH                                                                                                       \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'accessors':[{'componentType':5126,'type':'VEC3',"

Test(gltf, refusals_name_the_place)
{
    static const float numbers[] = {0, NAN, 0};
    static const char *const cases[][2] = {
        {"'nodes':[{'children':[1]},{'children':[0]}]", "nodes[0] would be its own ancestor"},
        {"'nodes':[{'children':[2]},{'children':[2]},{}]",
         "nodes[1].children[0]: nodes[2] is already a child of nodes[0]"},
        {"'nodes':[{'children':[1]}]", "nodes[0].children[0]: there is no nodes[1]"},
        {"'nodes':[{'mesh':0}]", "nodes[0].mesh: there is no meshes[0]"},
        {"'nodes':[{'scale':[1,1e39,1]}]", "nodes[0].scale[1]: "},
        {"'nodes':[{'scale':[1,1]}]", "nodes[0].scale: expected an array of 3"},
        {"'nodes':[{'scale':[1,1,1,1]}]", "nodes[0].scale: expected an array of 3"},
        {"'scene':0", "scene: there is no scenes[0]"},
        {ONE_MESH "'bufferView':0,'count':2}]", "accessors[0]: ends at byte 24, past the end of bufferViews[0]"},
        {ONE_MESH "'bufferView':0,'count':1}]", "POSITION: element 0 of accessors[0] is NaN"},
        {ONE_MESH "'count':4000000000}]", "33554432 numbers at most"},
    };
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        cr_assert_not(read_glb(cases[i][0], numbers, sizeof numbers, 0), "%s", cases[i][0]);
        assert_contains(error.message, cases[i][1]);
    }
    cr_assert_not(read_glb("'nodes':[]", numbers, sizeof numbers, 1));
    assert_contains(error.message, "cut short");
    cr_assert_not(read_glb(ONE_MESH "'bufferView':0,'count':1}],'bufferViews':[{'buffer':0,'byteLength':12}],"
                                    "'buffers':[{'byteLength':12,'uri':'%2e%2e/a.bin'}]",
                           "", 0, 0));
    cr_assert_eq(error.reason, WORLD_FORBIDDEN);
}
