// A channel's value at a time, by the three interpolations of glTF.

#include <math.h>

#include "base/finite.h"
#include "scene/model/data.h"

// The last key that is not later than the time, or the first. Keys are floats, so the time is compared as one: a sum of
// ticks that falls a hair short of a key has reached it.
static size_t find_key(const model_channel *channel, float time)
{
    size_t key = 0;
    for (size_t left = channel->key_count; left > 1; left -= left / 2) {
        key += channel->times[key + left / 2] <= time ? left / 2 : 0;
    }
    return key;
}

// How much of each quaternion makes the turn that is a fraction `t` along the shorter arc.
static void weigh_arc(const float *from, const float *to, double t, double *weights)
{
    double dot = 0;
    for (size_t i = 0; i < 4; i++) {
        dot += (double)from[i] * to[i];
    }
    double cosine = dot < 0 ? -dot : dot;
    if (cosine < 1 - 1e-7) {
        double angle = world_acos(cosine);
        double sine = sqrt(1 - cosine * cosine);
        weights[0] = world_sin((1 - t) * angle) / sine;
        weights[1] = world_sin(t * angle) / sine;
    }
    weights[1] = dot < 0 ? -weights[1] : weights[1];
}

static void blend(const model_channel *channel, const float *from, double t, double span, float *out)
{
    size_t lanes = channel->lanes;
    if (channel->interpolation == MODEL_CUBIC) {
        double ease = t * t * (3 - 2 * t);
        double leaving = span * t * (1 - t) * (1 - t);
        double arriving = span * t * t * (t - 1);
        for (size_t i = 0; i < lanes; i++) {
            out[i] = finite_float((float)((1 - ease) * from[i] + leaving * from[lanes + i] +
                                          arriving * from[2 * lanes + i] + ease * from[3 * lanes + i]));
        }
        return;
    }
    double weights[2] = {1 - t, t};
    if (lanes == 4) {
        weigh_arc(from, from + lanes, t, weights);
    }
    for (size_t i = 0; i < lanes; i++) {
        out[i] = finite_float((float)(weights[0] * from[i] + weights[1] * from[lanes + i]));
    }
}

void model_sample(const model_channel *channel, double time, float *out)
{
    size_t key = find_key(channel, (float)time);
    const float *value = channel->values + channel->lanes * (channel->interpolation == MODEL_CUBIC ? 3 * key + 1 : key);
    double start = channel->times[key];
    if (channel->interpolation == MODEL_STEP || key + 1 == channel->key_count || time <= start ||
        channel->times[key + 1] <= start) {
        for (size_t i = 0; i < channel->lanes; i++) {
            out[i] = value[i] + 0.0F;
        }
    } else {
        double span = channel->times[key + 1] - start;
        blend(channel, value, (time - start) / span, span, out);
    }
    if (channel->lanes == 4) {
        world_quat q = world_quat_normalize((world_quat){out[0], out[1], out[2], out[3]});
        out[0] = q.x + 0.0F;
        out[1] = q.y + 0.0F;
        out[2] = q.z + 0.0F;
        out[3] = q.w + 0.0F;
    }
}
