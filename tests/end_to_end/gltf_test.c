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
