// Sounds, and the one listener that hears them.

#include "scene/create.h"
#include "scene/features.h"
#include "scene/kinds/kinds.h"

static const world_field audio_fields[] = {
    SOURCE_FIELDS,
    {"playing", WORLD_BOOL, "Whether it plays.", {1}},
    {"loop", WORLD_BOOL, "Whether it starts again at its end."},
    {"volume", WORLD_F32, "0 is silent.", {1}, RANGE_UNIT},
    {"speed", WORLD_F32, "1 is as recorded.", {1}, RANGE_POSITIVE},
    {"positional", WORLD_BOOL, "Whether it comes from where the entity is.", {1}},
    {"distance", WORLD_F32, "Beyond this many metres, a positional sound fades.", {1}, RANGE_POSITIVE},
};

static const world_field listener_fields[] = {{"volume", WORLD_F32, "Multiplies every sound's.", {1}, RANGE_UNIT}};

static world_entity make_camera(world *w)
{
    world_entity camera = creation_begin(w, &(creation){.name = "camera", .transform = world_transform_identity()});
    if (camera != 0) {
        schema_add(scene_of(w)->camera, id_slot(camera));
        schema_add(scene_of(w)->listener, id_slot(camera));
        creation_announce(w, camera, "camera");
    }
    return camera;
}

world_entity world_get_audio_listener(world *w)
{
    world_schema *hearing = scene_of(w)->listener;
    if (hearing->count > 0 || !runtime_may_write(w)) {
        return world_next(w, hearing, 0);
    }
    world_entity camera = world_get_camera(w);
    if (camera == 0) {
        return make_camera(w);
    }
    return world_add(w, camera, hearing) ? camera : 0;
}

// An entity that is being created waits until it is announced: it may yet fail, or its level may bring a camera.
static bool need_listener(world *w, world_entity entity)
{
    return bitset_has(&w->unborn, id_slot(entity)) || world_get_audio_listener(w) != 0;
}

static bool dismiss_others(world *w, world_entity entity)
{
    world_schema *hearing = scene_of(w)->listener;
    EACH_ROW(hearing, slot) {
        if (slot != id_slot(entity)) {
            schema_remove(hearing, slot / PAGE_SLOTS, bit_of(slot));
        }
    }
    return true;
}

void audio_install(world *w)
{
    static const data_kind audio = {{"audio", "A sound.", WORLD_FIELDS(audio_fields)},
                                    .has_source = true,
                                    .is_factory = true,
                                    .applied = need_listener};
    static const data_kind hearing = {{"audioListener",
                                       "Where sounds are heard from. Setting it takes it from whoever had it.",
                                       WORLD_FIELDS(listener_fields)},
                                      .applied = dismiss_others};
    scene_of(w)->audio = kinds_add(w, &audio);
    scene_of(w)->listener = kinds_add(w, &hearing);
}
