#include "store/type.h"

#include <float.h>

const type_info type_infos[WORLD_VALUE + 1] = {
    [WORLD_BOOL] = {"bool", 1, .max = 1},
    [WORLD_I32] = {"i32", 4, .is_integer = true, .min = INT32_MIN, .max = INT32_MAX},
    [WORLD_U32] = {"u32", 4, .is_integer = true, .max = UINT32_MAX},
    [WORLD_I64] = {"i64", 8, .is_integer = true, .min = -WORLD_MAX_INTEGER, .max = WORLD_MAX_INTEGER},
    [WORLD_U64] = {"u64", 8, .is_integer = true, .max = WORLD_MAX_INTEGER},
    [WORLD_F32] = {"f32", 4, 1, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_F64] = {"f64", 8, .min = -DBL_MAX, .max = DBL_MAX},
    [WORLD_VEC2] = {"vec2", 8, 2, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_VEC3] = {"vec3", 12, 3, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_VEC4] = {"vec4", 16, 4, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_QUAT] = {"quat", 16, 4, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_COLOR] = {"color", 16, 4, .min = -FLT_MAX, .max = FLT_MAX},
    [WORLD_ENTITY] = {"entity", 8},
    [WORLD_ENUM] = {"enum", 4},
    [WORLD_STRING] = {"string", sizeof(void *), .is_handle = true},
    [WORLD_VALUE] = {"value", sizeof(void *), .is_handle = true},
};

const char *type_lane_names(world_type type)
{
    static const char *const names[] = {"", "", "xy", "xyz", "xyzw"};
    return type == WORLD_COLOR ? "rgba" : names[type_infos[type].float_lanes];
}
