// Cameras, lights, and the look of the whole scene.

#include "scene/features.h"
#include "scene/kinds/kinds.h"

enum { CAMERA_ACTIVE, CAMERA_NEAR, CAMERA_FAR };

static const world_field camera_fields[] = {
    [CAMERA_ACTIVE] = {"active", WORLD_BOOL, "The first active camera is the world camera.", {1}},
    [CAMERA_NEAR] = {"near", WORLD_F32, "Nothing nearer is drawn. In metres.", {0.1}, RANGE_POSITIVE},
    [CAMERA_FAR] = {"far", WORLD_F32, "Nothing farther is drawn. In metres.", {1000}, RANGE_POSITIVE},
    {"projection", WORLD_ENUM, "It looks along its -z.", CHOICES("perspective", "orthographic")},
    {"fov", WORLD_F32, "The vertical angle of view, in radians.", {1.0471975511965976}, .min = 0.001, .max = 3.14},
    {"height", WORLD_F32, "Of an orthographic view, in metres.", {10}, RANGE_POSITIVE},
    {"aspect", WORLD_F32, "Width over height; 0 takes the viewport's.", RANGE_NOT_NEGATIVE},
};

static bool check_order(world *w, const char *low_name, double low, const char *high_name, double high)
{
    return (float)low < (float)high ||
           world_fail(w, WORLD_INVALID, "%s (%g) must be less than %s (%g)", low_name, low, high_name, high);
}

static bool check_camera(world *w, const world_datum *fields)
{
    return check_order(w, "near", fields[CAMERA_NEAR].number, "far", fields[CAMERA_FAR].number);
}

world_entity world_get_camera(const world *w)
{
    const scene *self = scene_of(w);
    EACH_ROW(self->camera, slot) {
        if (COLUMN_GET(&self->camera->columns[CAMERA_ACTIVE], uint8_t, slot) != 0 && !bitset_has(&w->dying, slot)) {
            return table_id(w->store.entities, slot);
        }
    }
    return 0;
}

static const world_field light_fields[] = {
    {"type", WORLD_ENUM, "A directional or spot light shines along its -z.",
     CHOICES("point", "directional", "spot", "ambient", "hemisphere")},
    {"color", WORLD_COLOR, "Of the light.", WHITE, RANGE_UNIT},
    {"intensity", WORLD_F32, "Multiplies the colour.", {1}, RANGE_NOT_NEGATIVE},
    {"range", WORLD_F32, "In metres; 0 has no end.", RANGE_NOT_NEGATIVE},
    {"angle", WORLD_F32, "From a spot's axis to its edge, in radians.", {0.7853981633974483}, .max = 1.5708},
    {"penumbra", WORLD_F32, "The share of a spot's cone that fades.", RANGE_UNIT},
    {"groundColor", WORLD_COLOR, "Of a hemisphere light, from below.", {0, 0, 0, 1}, RANGE_UNIT},
    {"castShadow", WORLD_BOOL, "Whether it casts shadows."},
};

enum { FOG_NEAR = 2, FOG_FAR };

static const world_field environment_fields[] = {
    SOURCE_FIELDS,
    [FOG_NEAR] = {"fogNear", WORLD_F32, "Where linear fog begins, in metres.", {1}, RANGE_NOT_NEGATIVE},
    [FOG_FAR] = {"fogFar", WORLD_F32, "Where linear fog hides everything, in metres.", {1000}, RANGE_POSITIVE},
    {"fog", WORLD_ENUM, "How fog thickens with distance.", CHOICES("none", "linear", "exponential")},
    {"fogDensity", WORLD_F32, "Of exponential fog, per metre.", {0.01}, RANGE_NOT_NEGATIVE},
    {"fogColor", WORLD_COLOR, "Of the fog.", WHITE, RANGE_UNIT},
    {"background", WORLD_COLOR, "Shown where there is no sky image.", {0, 0, 0, 1}, RANGE_UNIT},
    {"intensity", WORLD_F32, "Of the light that the sky image gives.", {1}, RANGE_NOT_NEGATIVE},
};

static bool check_environment(world *w, const world_datum *fields)
{
    return check_order(w, "fogNear", fields[FOG_NEAR].number, "fogFar", fields[FOG_FAR].number);
}

static const world_field postprocessing_fields[] = {
    {"enabled", WORLD_BOOL, "Whether any of it is applied.", {1}},
    {"toneMapping", WORLD_ENUM, "The curve that maps light to the screen's range.",
     CHOICES("none", "linear", "reinhard", "cineon", "aces", "agx", "neutral")},
    {"exposure", WORLD_F32, "Multiplies the light before tone mapping.", {1}, RANGE_NOT_NEGATIVE},
    {"bloom", WORLD_F32, "The strength of the glow; 0 is none.", RANGE_NOT_NEGATIVE},
    {"bloomThreshold", WORLD_F32, "Only what is brighter glows.", {1}, RANGE_NOT_NEGATIVE},
    {"vignette", WORLD_F32, "How much the corners darken.", RANGE_UNIT},
    {"antialiasing", WORLD_ENUM, "How edges are smoothed.", CHOICES("none", "fxaa", "smaa", "msaa")},
};

void lighting_install(world *w)
{
    static const data_kind camera = {
        {"camera", "A point of view.", WORLD_FIELDS(camera_fields)}, .is_factory = true, .check = check_camera};
    static const data_kind others[] = {
        {{"light", "A source of light.", WORLD_FIELDS(light_fields)}, .is_factory = true},
        {{"environment", "The sky and the fog.", WORLD_FIELDS(environment_fields)},
         .has_source = true,
         .check = check_environment},
        {{"postprocessing", "Effects on the finished picture.", WORLD_FIELDS(postprocessing_fields)}},
    };
    scene_of(w)->camera = kinds_add(w, &camera);
    for (size_t i = 0; i < WORLD_COUNT(others); i++) {
        kinds_add(w, &others[i]);
    }
}
