// A glTF file as a level.

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "tests/end_to_end/client.h"

Test(gltf_level, its_recording_replays_after_the_files_are_gone)
{
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    scratch_folder("art");
    scratch_write_bytes("art/door.bin", corners, sizeof corners);
    scratch_write(
        "art/door.gltf",
        quoted("{'asset':{'version':'2.0'},'buffers':[{'byteLength':36,'uri':'door.bin'}],"
               "'bufferViews':[{'buffer':0,'byteLength':36}],'accessors':[{'bufferView':0,'componentType':5126,'type':'"
               "VEC3','count':3}],"
               "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
               "'nodes':[{'name':'door','mesh':0,'extras':{'locked':true}},{'children':[0],'translation':[1,2,3]}]}"));
    process_result ran = WORLDD("run", "art/door.gltf", "--ticks", "5", "--record", "a.replay", "--state", "ran.json");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const char *state = scratch_read("ran.json", NULL);
    assert_contains(state, "\"node0\"");
    assert_contains(state, "\"locked\"");

    cr_assert_eq(rename(scratch_path("art"), scratch_path("elsewhere")), 0);
    process_result replayed = WORLDD("replay", "a.replay", "--state", "replayed.json");
    cr_assert_eq(replayed.status, 0, "%s", replayed.err);
    cr_assert_str_eq(scratch_read("replayed.json", NULL), state);
}

Test(gltf_level, plays_its_clip_once_asked_and_still_does_after_a_conversion)
{
    static const float keys[] = {0, 2, 0, 0, 0, 8, 0, 0};
    scratch_write_bytes("lift.bin", keys, sizeof keys);
    scratch_write("lift.gltf",
                  quoted("{'asset':{'version':'2.0'},'buffers':[{'byteLength':32,'uri':'lift.bin'}],"
                         "'bufferViews':[{'buffer':0,'byteLength':32}],'accessors':["
                         "{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2},"
                         "{'bufferView':0,'byteOffset':8,'componentType':5126,'type':'VEC3','count':2}],"
                         "'nodes':[{},{'children':[0]}],'animations':[{'name':'go','samplers':[{'input':0,'output':1}],"
                         "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]}"));
    scratch_write("inputs", quoted("{'tick':1,'method':'create','params':{'components':{'animation':"
                                   "{'asset':'scene','clip':'go','loop':false,'speed':1.875}}}}"));
    process_result ran =
        WORLDD("run", "lift.gltf", "--ticks", "16", "--inputs", "inputs", "--record", "a.replay", "--state", "-");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    assert_contains(ran.out, "\"position\":[2,0,0]");
    static const char *const outputs[] = {"moment.json", "moment.rig"};
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(WORLDD("convert", "a.replay", outputs[i]).status, 0);
        assert_contains(WORLDD("run", outputs[i], "--ticks", "16", "--state", "-").out, "\"position\":[4,0,0]");
        assert_contains(WORLDD("run", outputs[i], "--ticks", "99", "--state", "-").out, "\"position\":[8,0,0]");
    }
}
