// IWSDK's transforms. They are worked in doubles, as their authors' tools do, and narrowed only when written.

#ifndef PROTOCOL_IWSDK_POSE_H
#define PROTOCOL_IWSDK_POSE_H

#include <world/value.h>

#define IWSDK_MAX_NUMBER 1e6
#define IWSDK_DEGREE (3.14159265358979323846 / 180)

typedef struct iwsdk_pose {
    double position[3];
    double degrees[3]; // Euler angles: a vector turns about z, then y, then x
    double scale[3];
} iwsdk_pose;

// An affine map, as three axes and an origin.
typedef struct iwsdk_frame {
    double columns[4][3];
} iwsdk_frame;

extern const iwsdk_pose iwsdk_no_pose;

bool iwsdk_check_list(world_value list, size_t count, world_error *error);

// These two pass what is absent.
bool iwsdk_check_numbers(world_value object, const char *key, size_t count, world_error *error);
bool iwsdk_check_transform(world_value transform, world_error *error);

// These take checked values, and leave alone what is absent.
void iwsdk_read_numbers(world_value list, double *numbers);
void iwsdk_read_transform(world_value transform, iwsdk_pose *pose);

double iwsdk_length(const double vector[3]);

// `parent` may be NULL.
iwsdk_frame iwsdk_frame_of(const iwsdk_frame *parent, const iwsdk_pose *pose);

// Turns +z towards a target that is given outside `parent`. Fails if that frame is flat.
bool iwsdk_look_at(iwsdk_pose *pose, const iwsdk_frame *parent, world_value target);

// The pose that applies `inner`, then `outer`. Shear is lost.
iwsdk_pose iwsdk_compose(const iwsdk_pose *outer, const iwsdk_pose *inner);

void iwsdk_write_pose(const iwsdk_pose *pose, world_writer *level);

#endif
