// Animations: the keyframes that move the scene's nodes. Other channels count only towards a clip's duration.

#include <stdio.h>

#include "base/text.h"
#include "protocol/gltf/gltf.h"

// A word of glTF's, ours for it, and how many numbers or elements it takes for each keyframe.
typedef struct term {
    const char *theirs, *ours;
    size_t count;
} term;

static const term paths[] = {
    {"translation", "position", 3}, {"rotation", "rotation", 4}, {"scale", "scale", 3}, {NULL}};
static const term interpolations[] = {
    {"LINEAR", "linear", 1}, {"STEP", "step", 1}, {"CUBICSPLINE", "cubic", 3}, {NULL}};

// The clip in hand. Its arrays serve one clip after another.
typedef struct open_clip {
    world_writer *out;
    size_t index;
    double duration;
    gltf_list samplers;
    gltf_numbers times, values;
} open_clip;

static const term *find_term(const term *terms, world_value word)
{
    for (; terms->theirs != NULL; terms++) {
        if (text_equal(terms->theirs, text_or_empty(world_value_text(word)))) {
            return terms;
        }
    }
    return NULL;
}

// Two keyframes may share a time, which is how some exporters write a jump.
static bool read_times(gltf_reader *reader, open_clip *clip, const gltf_accessor *input)
{
    if (!gltf_read_accessor(reader, input, &clip->times)) {
        return world_error_within(reader->error, "input");
    }
    const double *times = clip->times.items;
    for (size_t i = 1; i < clip->times.count; i++) {
        if (times[i] < times[i - 1]) {
            return gltf_fail(reader, "input", "time %zu of accessors[%td] is earlier than the one before it", i,
                             input - reader->accessors.items);
        }
    }
    double last =
        clip->times.count > 0 ? times[clip->times.count - 1] : world_value_number(world_value_at(input->max, 0));
    clip->duration = last > clip->duration ? last : clip->duration;
    return true;
}

// `path` is NULL for a channel that moves none of the scene's nodes.
static bool write_keyframes(gltf_reader *reader, open_clip *clip, world_value sampler, size_t place, const term *path)
{
    const gltf_accessor *input = gltf_find_accessor(reader, sampler, "input", 1);
    if (input == NULL || !read_times(reader, clip, input)) {
        return false;
    }
    if (path == NULL) {
        return true;
    }
    world_value named = world_value_get(sampler, "interpolation");
    const term *interpolation = named.bytes != NULL ? find_term(interpolations, named) : interpolations;
    if (interpolation == NULL) {
        return gltf_fail(reader, "interpolation", "expected LINEAR, STEP or CUBICSPLINE");
    }
    const gltf_accessor *output = gltf_find_accessor(reader, sampler, "output", path->count);
    if (output == NULL) {
        return false;
    }
    if (output->dense.count != input->dense.count * interpolation->count) {
        return gltf_fail(reader, "output", "has %zu elements, but %zu times need %zu", output->dense.count,
                         input->dense.count, input->dense.count * interpolation->count);
    }
    if (!gltf_read_accessor(reader, output, &clip->values)) {
        return world_error_within(reader->error, "output");
    }
    if (clip->times.count > 0 && clip->values.count > 0) {
        world_write_object(clip->out, NULL);
        world_write_text(clip->out, "interpolation", interpolation->ours);
        world_write_number(clip->out, "node", (double)place);
        world_write_text(clip->out, "path", path->ours);
        gltf_write_floats(clip->out, "times", &clip->times);
        gltf_write_floats(clip->out, "values", &clip->values);
        world_write_end(clip->out);
    }
    return true;
}

// A target with an extension, such as KHR_animation_pointer, may have any path.
static void note_unknown_path(gltf_reader *reader, const open_clip *clip, size_t channel, world_value target)
{
    world_value path = world_value_get(target, "path");
    const char *word = text_or_empty(world_value_text(path));
    bool is_known = find_term(paths, path) != NULL || text_equal(word, "weights") ||
                    world_value_count(world_value_get(target, "extensions")) > 0;
    if (!is_known && reader->unknown_paths.count++ == 0) {
        reader->unknown_paths.clip = clip->index;
        reader->unknown_paths.channel = channel;
        reader->unknown_paths.path = word;
    }
}

static bool write_channel(gltf_reader *reader, const world_item *item, void *context)
{
    open_clip *clip = context;
    world_value target = world_value_get(item->value, "target");
    size_t sampler = 0, node = GLTF_NONE;
    if (!gltf_require(reader, item->value, "sampler") ||
        !gltf_index(reader, item->value, "sampler", "samplers", clip->samplers.count, &sampler)) {
        return false;
    }
    if (!gltf_index(reader, target, "node", "nodes", reader->nodes.count, &node)) {
        return world_error_within(reader->error, "target");
    }
    note_unknown_path(reader, clip, item->index, target);
    size_t place = node != GLTF_NONE ? reader->nodes.items[node].place : GLTF_NONE;
    const term *path = place != GLTF_NONE ? find_term(paths, world_value_get(target, "path")) : NULL;
    if (!write_keyframes(reader, clip, clip->samplers.items[sampler], place, path)) {
        world_error_within(reader->error, "samplers[%zu]", sampler);
        reader->error->has_path = false; // the sampler is no member of the channel
        return false;
    }
    return true;
}

static bool write_clip(gltf_reader *reader, const world_item *item, void *context)
{
    open_clip *clip = context;
    clip->index = item->index;
    clip->duration = 0;
    clip->samplers.count = 0;
    world_write_object(clip->out, NULL);
    world_write_array(clip->out, "channels");
    bool done = gltf_collect(reader, item->value, "samplers", &clip->samplers) &&
                gltf_each(reader, item->value, "channels", write_channel, clip);
    world_write_end(clip->out);
    world_write_number(clip->out, "duration", clip->duration);
    if (!gltf_write_name(item->value, clip->out)) {
        char name[32];
        snprintf(name, sizeof name, "animation_%zu", item->index);
        world_write_text(clip->out, "name", name);
    }
    world_write_end(clip->out);
    return done;
}

bool gltf_write_animations(gltf_reader *reader, world_writer *out)
{
    open_clip clip = {.out = out};
    world_write_array(out, "animations");
    bool done = gltf_each(reader, reader->source->document, "animations", write_clip, &clip);
    world_write_end(out);
    array_free(&clip.samplers);
    array_free(&clip.times);
    array_free(&clip.values);
    return done;
}
