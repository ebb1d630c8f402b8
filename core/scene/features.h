// The one list of the scene's components, kinds of entity and commands.
//
// A feature is a file that defines NAME_install, and registers there through the calls that a plug-in has. Its fields
// must be constants, since they are not copied. Systems of equal priority run in this order, so add to the end.
// Where two drivers write the same number, the later one wins.

#ifndef SCENE_FEATURES_H
#define SCENE_FEATURES_H

#include <world/api.h>

// clang-format off
#define SCENE_FEATURES(FEATURE) \
    FEATURE(identity) \
    FEATURE(factories) \
    FEATURE(visibility) \
    FEATURE(resources) \
    FEATURE(drawing) \
    FEATURE(lighting) \
    FEATURE(media) \
    FEATURE(audio) \
    FEATURE(model) \
    FEATURE(animation) \
    FEATURE(velocity) \
    FEATURE(modulation) \
    FEATURE(tween) \
    FEATURE(motion) \
    FEATURE(entity_commands) \
    FEATURE(reading_commands) \
    FEATURE(wiring) \
    FEATURE(level_service)
// clang-format on

#define DECLARE_FEATURE(name) void name##_install(world *w);
SCENE_FEATURES(DECLARE_FEATURE)
#undef DECLARE_FEATURE

#endif
