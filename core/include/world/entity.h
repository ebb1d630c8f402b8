// Who an entity is, and how to find it.
//
// Its id is never reused. Its key, if it has one, is unique among the living; its name need not be.
// Text from the getters is never NULL, and lasts until it is changed or the entity is deleted.

#ifndef WORLD_ENTITY_H
#define WORLD_ENTITY_H

#include <world/command.h>
#include <world/property.h>

#define WORLD_MAX_TAGS 256 // on one entity

WORLD_API bool world_exists(const world *w, world_entity entity);
WORLD_API size_t world_entity_count(const world *w);

// The next entity in slot order. Start from 0; `after` may be gone by now.
WORLD_API world_entity world_next_entity(const world *w, world_entity after);

WORLD_API const char *world_get_key(const world *w, world_entity entity);
WORLD_API const char *world_get_name(const world *w, world_entity entity);
WORLD_API bool world_set_name(world *w, world_entity entity, const char *name);

// A sorted array of text, or absent.
WORLD_API world_value world_get_tags(const world *w, world_entity entity);
WORLD_API bool world_has_tag(const world *w, world_entity entity, const char *tag);
WORLD_API bool world_add_tag(world *w, world_entity entity, const char *tag);
WORLD_API bool world_remove_tag(world *w, world_entity entity, const char *tag);

// The entity with this key, or else the only one with this name.
WORLD_API world_entity world_lookup(world *w, const char *key_or_name);

// An entity as commands name one: an id, or text for world_lookup.
WORLD_API world_entity world_resolve(world *w, world_value reference);

// Every member that is given must match.
typedef struct world_filter {
    const char *name;
    const char *tag;
    const char *const *with; // components, ending with NULL
    world_entity parent;
    bool roots;         // only children of the scene root
    world_entity after; // go on from an earlier search
    const char *behaviour;
    world_viewer viewer; // only entities, and components in `with`, that this one may see
    WORLD_RESERVED;
} world_filter;

// Fills `found` in slot order, and returns how many it wrote. An unknown component matches nothing.
WORLD_API size_t world_find(world *w, const world_filter *filter, world_entity *found, size_t capacity);

// Writes an entity as the `get` command answers.
WORLD_API bool world_describe_entity(world *w, world_entity entity, world_writer *writer, const char *key);

#endif
