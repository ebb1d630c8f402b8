#include "tests/core/script/scripted.h"

static void write_scripts(world_writer *writer, const char *const *scripts)
{
    world_write_object(writer, "scripts");
    for (; scripts != NULL && *scripts != NULL; scripts += 2) {
        world_write_object(writer, scripts[0]);
        world_write_text(writer, "source", scripts[1]);
        world_write_end(writer);
    }
    world_write_end(writer);
}

static bool finish_and_call(world *w, const char *method, world_writer *params)
{
    world_write_end(params);
    bool done = world_call(w, &(world_request){method, world_writer_value(params)}, NULL);
    world_writer_free(params);
    return done;
}

bool scripted_load(world *w, const char *const *scripts, const char *members)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    world_write_object(&params, "document");
    WORLD_EACH_ITEM(test_json("%s", members), member) {
        world_write_value(&params, member.key, member.value);
    }
    write_scripts(&params, scripts);
    world_write_end(&params);
    return finish_and_call(w, "loadLevel", &params);
}

bool scripted_reload(world *w, const char *const *scripts)
{
    world_writer params = {0};
    world_write_object(&params, NULL);
    write_scripts(&params, scripts);
    return finish_and_call(w, "reload", &params);
}

world *scripted_world(const char *const *scripts, const char *members)
{
    world *w = test_world(NULL);
    assert_ok(w, scripted_load(w, scripts, members));
    return w;
}

const char *scripted_part(world *w, const char *key, const char *member)
{
    world_value components = world_value_get(test_call(w, "get", "{'entity':'%s'}", key), "components");
    return test_print(world_value_get(world_value_get(components, "script"), member));
}
