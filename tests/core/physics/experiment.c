#include "tests/core/physics/experiment.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "physics/physics.h"

const char *filled(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, 256, format, arguments);
    va_end(arguments);
    return text;
}

world *weightless_world(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("{'settings':{'gravity':[0,0,0]},'entities':[]}")));
    return w;
}

world *floored_world(uint32_t rate, const char *collider)
{
    world *w = test_world(&(world_settings){.rate = rate});
    test_create(w, "{'key':'floor','components':{'physics':{'collider':{'shape':'plane'}}}}");
    change(w, world_lookup(w, "floor"), "physics.collider", collider);
    return w;
}

world_entity add_body(world *w, vec3 position, const char *rigidbody, const char *collider)
{
    return test_create(
        w, "{'transform':{'position':[%.9g,%.9g,%.9g]},'components':{'physics':{'rigidbody':{%s},'collider':{%s}}}}",
        position.x, position.y, position.z, rigidbody, collider);
}

world_entity add_fixture(world *w, const char *transform, const char *collider)
{
    return test_create(w, "{'transform':{%s},'components':{'physics':{'collider':{%s}}}}", transform, collider);
}

void change(world *w, world_entity entity, const char *component, const char *fields)
{
    test_call(w, "set", "{'entity':%" PRIu64 ",'component':'%s','value':{%s}}", entity, component, fields);
}

vec3 velocity_of(world *w, world_entity body)
{
    return world_get_vec3(w, body, world_find_property(w, "physics.rigidbody.linearVelocity"));
}

vec3 spin_of(world *w, world_entity body)
{
    return world_get_vec3(w, body, world_find_property(w, "physics.rigidbody.angularVelocity"));
}

bool is_asleep(world *w, world_entity body)
{
    return COLUMN_GET(&physics_of(w)->mirror.records->columns[RECORD_ISLAND], world_entity, id_slot(body)) != 0;
}
