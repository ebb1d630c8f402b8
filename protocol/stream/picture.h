// The picture is what all of a world's streams share: how `get` shows each entity, and when each piece last changed.
//
// Catching up only notes which pages were written. An entity is described when a stream next asks for it, once for all
// of them, so what nobody is looking at costs nothing. Times are the picture's own versions, which never go back. A
// stream needs only the version of its last frame to find what to send, however many frames it has missed.
//
// Transforms are not kept here. A stream compares their columns with what it last sent.

#ifndef PROTOCOL_STREAM_PICTURE_H
#define PROTOCOL_STREAM_PICTURE_H

#include "scene/scene.h"

enum { SOURCE_IDENTITY, SOURCE_TRANSFORM, SOURCE_FIRST_PLAIN };

typedef ARRAY(uint64_t) page_versions;

// Something that `get` can show on an entity. Its index is its number on the wire.
typedef struct source {
    char *name;
    world_visibility visibility;
    bool demanded; // by some stream, now or earlier; the others are never described

    // As of the picture's schema epoch. With neither, the name means nothing now.
    const world_schema *schema;
    const world_component_factory_def *describer;
    ARRAY(const world_schema *) inputs; // the components that it is written from
    const world_schema *shared;         // a table whose change may change any holder
    bool is_behaviour;

    page_versions touched;
    uint64_t all_touched;
    bitset holders; // the pages, not slots, in which it has been seen
} source;

// One source on one entity.
typedef struct part {
    size_t source;
    uint8_t *bytes;    // a value, or NULL once it has been removed
    uint64_t replaced; // when it last came, went, or changed its keys
    uint64_t changed;
    uint64_t *leaves; // when each last changed, or NULL if none has since it was replaced
} part;

// A slot. It goes on from one entity to the next, since a seek can bring the first back.
typedef struct likeness {
    world_entity id;
    uint64_t refreshed, changed;
    ARRAY(part) parts;
} likeness;

// Positions in the world, lane by lane, and a box around those of the living.
typedef struct page_places {
    float lanes[3][PAGE_SLOTS];
    float low[3], high[3];
    bool has_children;
} page_places;

typedef struct picture {
    world *world;
    scene *scene;
    uint64_t version;
    uint64_t seen, schema_epoch; // the store's
    size_t component_count;

    ARRAY(source) sources;
    registry numbers;    // a source's name to its number, which is allocated
    uint64_t redefined;  // when a source was last added or given another visibility
    uint64_t reruled;    // the latter alone
    page_versions moved; // transforms, parents, and which slots are alive
    page_versions touched;
    uint64_t all_touched;

    ARRAY(likeness) likenesses;
    likeness of_world;
    world_writer scratch;

    // interest.c
    bitset veiled, everywhere; // at or below something with `hidden`, or with the tag
    uint64_t marks_changed, marked;
    ARRAY(page_places) places;
    bitset parent_pages;
    uint64_t placed;
    ARRAY(size_t) walk;
} picture;

static inline uint64_t page_version(const page_versions *versions, size_t page)
{
    return page < versions->count ? versions->items[page] : 0;
}

// Whether anything but a transform may have changed in a page.
static inline bool picture_is_touched(const picture *self, size_t page, uint64_t since)
{
    return page_version(&self->touched, page) > since || self->all_touched > since;
}

picture *picture_create(world *w);
void picture_destroy(picture *self); // accepts NULL

// Call it before making frames, whenever the world may have changed.
void picture_catch_up(picture *self);

void picture_demand(picture *self, size_t number);

// likeness.c: each brings one up to date. It lasts until the next call.

const likeness *likeness_of(picture *self, size_t slot);
const likeness *likeness_of_world(picture *self);
void likeness_free(likeness *self);

#endif
