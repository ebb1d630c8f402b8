// Pictures: those that clients show, and those that they look for with a camera.

#include "scene/features.h"
#include "scene/kinds/kinds.h"

static const world_field image_fields[] = {
    SOURCE_FIELDS,
    {"size", WORLD_VEC2, "Width and height, in metres.", {1, 1}, RANGE_POSITIVE},
    {"color", WORLD_COLOR, "Multiplies the picture.", WHITE, RANGE_UNIT},
    {"doubleSided", WORLD_BOOL, "Whether it also shows from behind."},
};

static const world_field sprite_fields[] = {
    SOURCE_FIELDS,
    {"size", WORLD_VEC2, "Width and height, in metres.", {1, 1}, RANGE_POSITIVE},
    {"color", WORLD_COLOR, "Multiplies the picture.", WHITE, RANGE_UNIT},
    {"center", WORLD_VEC2, "The point that is at the entity, from the bottom left.", {0.5, 0.5}, RANGE_UNIT},
    {"region", WORLD_VEC4, "The part that is shown: left, bottom, width, height.", {0, 0, 1, 1}, RANGE_UNIT},
};

static const world_field video_fields[] = {
    SOURCE_FIELDS,
    {"size", WORLD_VEC2, "Width and height, in metres.", {1, 1}, RANGE_POSITIVE},
    {"playing", WORLD_BOOL, "Whether it plays.", {1}},
    {"loop", WORLD_BOOL, "Whether it starts again at its end."},
    {"volume", WORLD_F32, "0 is muted.", {1}, RANGE_UNIT},
};

static const world_field target_fields[] = {
    SOURCE_FIELDS,
    {"physicalWidth", WORLD_F32, "Of the printed picture, in metres.", {0.1}, RANGE_POSITIVE},
};

static const world_field anchor_fields[] = {
    {"target", WORLD_ENTITY, "The entity with the imageTarget."},
    {"hideWhenLost", WORLD_BOOL, "Whether a client hides it while the picture is out of sight.", {1}},
};

static const data_kind kinds[] = {
    {{"image", "A flat picture that faces +z.", WORLD_FIELDS(image_fields)}, .has_source = true, .is_factory = true},
    {{"sprite", "A picture that faces the camera.", WORLD_FIELDS(sprite_fields)},
     .has_source = true,
     .is_factory = true},
    {{"video", "A screen that faces +z.", WORLD_FIELDS(video_fields)}, .has_source = true, .is_factory = true},
    {{"imageTarget", "A picture that a client tracks in the real world.", WORLD_FIELDS(target_fields)},
     .has_source = true},
    {{"imageTargetAnchor", "A client shows the entity on a tracked picture.", WORLD_FIELDS(anchor_fields)}},
};

void media_install(world *w)
{
    for (size_t i = 0; i < WORLD_COUNT(kinds); i++) {
        kinds_add(w, &kinds[i]);
    }
}
