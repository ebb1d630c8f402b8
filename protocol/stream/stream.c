#include "protocol/stream/stream.h"

#include "base/memory.h"
#include "base/text.h"
#include "protocol/stream/frame.h"
#include "protocol/stream/interest.h"
#include "scene/players/disclosure.h"

// Beside its parts, for its transform and for the time that describing it takes.
enum { ENTRY_OVERHEAD_BYTES = 192 };

// An entity that the client has.
typedef struct held {
    world_entity id;
    sent_pose pose;
    bool owned;
} held;

typedef struct held_page {
    uint64_t slots;
    ARRAY(held) entities; // one for each of those
} held_page;

struct stream {
    interest interest;
    char *player;
    stream_format format;
    double precision;
    world_writer components;

    uint64_t since; // the picture's version at the last frame
    ARRAY(held_page) pages;
    bool has_world;
    bitset named;
    bitset shown[2]; // sources, on the entities of others and on the viewer's own
};

// All but the picture is room for one stream at a time.
struct streamer {
    picture *picture;
    frame frame;
    frame_record record;
    bitset kept, wanted, target;
    ARRAY(size_t) ancestors;
};

// Which components

static bool is_asked_for(const stream *self, const char *name)
{
    if (self->components.buffer.size == 0) {
        return true;
    }
    WORLD_EACH_ITEM(world_writer_value(&self->components), item) {
        if (text_equal(text_or_empty(world_value_text(item.value)), name)) {
            return true;
        }
    }
    return false;
}

static void choose_sources(stream *self, picture *shared)
{
    world_viewer viewer = self->interest.viewer;
    self->shown[0].count = self->shown[1].count = 0;
    for (size_t number = SOURCE_TRANSFORM; number < shared->sources.count; number++) {
        const source *each = &shared->sources.items[number];
        bool on_any = disclosure_shows(shared->world, viewer, 0, each->visibility);
        bool on_own = on_any || (each->visibility == WORLD_OWNER_ONLY && viewer.role == WORLD_PLAYER);
        if (!on_own || !is_asked_for(self, each->name)) {
            continue;
        }
        picture_demand(shared, number);
        bitset_add(&self->shown[1], number);
        if (on_any) {
            bitset_add(&self->shown[0], number);
        }
    }
}

// Which entities

static void forget_all(stream *self)
{
    ARRAY_EACH(&self->pages, page) {
        array_free(&page->entities);
    }
    self->pages.count = self->named.count = 0;
    self->has_world = false;
}

// Those that the client has, and that still exist.
static void find_kept(const stream *self, streamer *shared)
{
    shared->kept.count = 0;
    array_extend(&shared->kept, self->pages.count);
    for (size_t page = 0; page < self->pages.count; page++) {
        const held_page *own = &self->pages.items[page];
        shared->kept.items[page] = own->slots;
        const held *entity = own->entities.items;
        EACH_BIT(picture_is_touched(shared->picture, page, self->since) ? own->slots : 0, bit) {
            if (!entity_exists(&shared->picture->world->store, entity++->id)) {
                shared->kept.items[page] &= ~bit_of(bit);
            }
        }
    }
}

static size_t entry_bytes(const stream *self, picture *shared, size_t slot)
{
    size_t size = ENTRY_OVERHEAD_BYTES;
    ARRAY_EACH(&likeness_of(shared, slot)->parts, each) {
        if (each->source == SOURCE_IDENTITY || bitset_has(&self->shown[1], each->source)) {
            size += world_value_size((world_value){each->bytes});
        }
    }
    return size;
}

// From the top down, so that it can stop anywhere. Returns whether the entity itself got in.
static bool admit_with_ancestors(const stream *self, streamer *shared, size_t slot, size_t allowance, size_t *spent)
{
    shared->ancestors.count = 0;
    for (; slot != NO_SLOT && !bitset_has(&shared->target, slot);
         slot = scene_parent_slot(shared->picture->scene, slot)) {
        array_push(&shared->ancestors, slot);
    }
    while (shared->ancestors.count > 0 && *spent < allowance) {
        slot = array_pop(&shared->ancestors);
        *spent += entry_bytes(self, shared->picture, slot);
        bitset_add(&shared->target, slot);
    }
    return shared->ancestors.count == 0;
}

// Settles what the client will have after this frame.
static stream_outcome choose_target(const stream *self, streamer *shared, size_t allowance)
{
    find_kept(self, shared);
    interest_select(shared->picture, self->interest, &shared->kept, &shared->wanted);
    shared->target.count = 0;
    array_extend(&shared->target, shared->wanted.count);
    for (size_t page = 0; page < shared->wanted.count; page++) {
        shared->target.items[page] = shared->wanted.items[page] & bitset_word(&shared->kept, page);
    }
    stream_outcome outcome = {.whole = true};
    for (size_t page = 0; page < shared->wanted.count; page++) {
        EACH_BIT(shared->wanted.items[page] & ~shared->target.items[page], bit) {
            if (!admit_with_ancestors(self, shared, page * PAGE_SLOTS + bit, allowance, &outcome.entered_bytes)) {
                // One that is kept may have been given a parent whose turn has not come.
                interest_add_ancestors(shared->picture, &shared->target);
                outcome.whole = false;
                return outcome;
            }
        }
    }
    return outcome;
}

// What has changed in them

static void list_steps(const likeness *entity, const bitset *shown, uint64_t since, frame_record *record)
{
    ARRAY_EACH(&entity->parts, each) {
        if (record->fresh ? each->bytes == NULL : each->changed <= since) {
            continue;
        }
        if (each->source == SOURCE_IDENTITY) {
            record->identity = (world_value){each->bytes};
        } else if (bitset_has(shown, each->source)) {
            wire_action action = record->fresh || each->replaced > since ? WIRE_PUT : WIRE_CHANGE;
            array_push(&record->steps, (frame_step){each, each->bytes != NULL ? action : WIRE_REMOVE});
        }
    }
}

static frame_record *begin_record(streamer *shared, world_entity id, bool fresh)
{
    frame_record *record = &shared->record;
    record->id = id;
    record->fresh = fresh;
    record->identity = (world_value){0};
    record->steps.count = 0;
    record->from = record->to = NULL;
    return record;
}

static void end_record(const stream *self, streamer *shared)
{
    const frame_record *record = &shared->record;
    if (record->to != NULL || record->fresh || record->identity.bytes != NULL || record->steps.count > 0) {
        (self->format == STREAM_BINARY ? frame_add_binary : frame_add_json)(&shared->frame, record);
    }
}

static void add_entity(const stream *self, streamer *shared, held *entity, bool is_new, bool is_touched)
{
    picture *current = shared->picture;
    world_viewer viewer = self->interest.viewer;
    size_t slot = id_slot(entity->id);
    frame_record *record = begin_record(shared, entity->id, is_new);
    if (is_new || is_touched) {
        bool owned =
            viewer.role == WORLD_PLAYER && disclosure_shows(current->world, viewer, entity->id, WORLD_OWNER_ONLY);
        record->fresh |= owned != entity->owned;
        entity->owned = owned;
        const likeness *now = likeness_of(current, slot);
        if (record->fresh || now->changed > self->since) {
            list_steps(now, &self->shown[owned], self->since, record);
        }
    }
    world_transform pose = scene_transform(current->scene, slot);
    world_transform *last = &entity->pose.exact;
    if (bitset_has(&self->shown[entity->owned], SOURCE_TRANSFORM) &&
        (record->fresh || POSE_DIFFERS(&pose, last, position) || POSE_DIFFERS(&pose, last, rotation) ||
         POSE_DIFFERS(&pose, last, scale))) {
        record->from = record->fresh ? NULL : last;
        record->sent = &entity->pose;
        record->to = &pose;
    }
    end_record(self, shared);
    record->to = NULL;
    *last = pose;
}

static void add_world(stream *self, streamer *shared)
{
    frame_record *record = begin_record(shared, 0, !self->has_world);
    list_steps(likeness_of_world(shared->picture), &self->shown[0], self->since, record);
    if (record->steps.count > 0) {
        self->has_world = true;
        end_record(self, shared);
    }
}

// Leaves the page with the target's slots, of which the new ones have no id yet.
static void rearrange(const stream *self, streamer *shared, held_page *own, uint64_t staying, uint64_t target)
{
    held before[PAGE_SLOTS];
    const held *entity = own->entities.items;
    EACH_BIT(own->slots, bit) {
        before[bit] = *entity++;
        if ((staying & bit_of(bit)) == 0) {
            bool has_left = world_may_see_entity(shared->picture->world, self->interest.viewer, before[bit].id);
            array_push(has_left ? &shared->frame.left : &shared->frame.deleted, before[bit].id);
        }
    }
    own->entities.count = 0;
    EACH_BIT(target, bit) {
        array_push(&own->entities, (staying & bit_of(bit)) != 0 ? before[bit] : (held){0});
    }
    if (target == 0) {
        array_free(&own->entities);
    }
    own->slots = target;
}

// Most of a game's frames are made here.
static void add_moves(streamer *shared, held_page *own, size_t page)
{
    const column *fields = shared->picture->scene->transform->columns;
    const world_vec3 *positions = column_page(&fields[TRANSFORM_POSITION], page);
    const world_quat *rotations = column_page(&fields[TRANSFORM_ROTATION], page);
    const world_vec3 *scales = column_page(&fields[TRANSFORM_SCALE], page);
    held *entity = own->entities.items;
    EACH_BIT(own->slots, bit) {
        const world_transform pose = {positions[bit], rotations[bit], scales[bit]};
        frame_add_move(&shared->frame, page * PAGE_SLOTS + bit, &entity++->pose, &pose, false);
    }
}

static void add_page(stream *self, streamer *shared, size_t page)
{
    held_page *own = &self->pages.items[page];
    uint64_t target = bitset_word(&shared->target, page);
    uint64_t staying = target & bitset_word(&shared->kept, page);
    if (own->slots != staying || target != staying) {
        rearrange(self, shared, own, staying, target);
    }
    bool is_touched = picture_is_touched(shared->picture, page, self->since);
    bool may_differ = is_touched || page_version(&shared->picture->moved, page) > self->since;
    if (may_differ && !is_touched && target == staying && self->format == STREAM_BINARY &&
        bitset_has(&self->shown[0], SOURCE_TRANSFORM)) {
        add_moves(shared, own, page);
        return;
    }
    held *entity = own->entities.items;
    EACH_BIT(may_differ || target != staying ? target : 0, bit) {
        bool is_new = entity->id == 0;
        if (is_new) {
            entity->id = table_id(shared->picture->world->store.entities, page * PAGE_SLOTS + bit);
        }
        add_entity(self, shared, entity++, is_new, is_touched);
    }
}

static void begin_frame(stream *self, streamer *shared, stream_input input)
{
    frame *next = &shared->frame;
    // Saying what a new rule takes away would tell of what it hides.
    next->reset =
        self->since == 0 || (self->interest.viewer.role != WORLD_ADMIN && shared->picture->reruled > self->since);
    if (next->reset) {
        forget_all(self);
    }
    if (next->reset || shared->picture->redefined > self->since) {
        choose_sources(self, shared->picture);
    }
    next->precision = self->precision;
    next->steps_per_metre = self->precision > 0 ? 1 / self->precision : 0;
    next->since = self->since;
    next->input = input;
    next->named = &self->named;
    next->deleted.count = next->left.count = next->record_count = next->name_count = next->next_slot = 0;
    next->records.size = next->names.size = next->moves.size = 0;
}

stream_outcome stream_write(stream *self, streamer *shared, stream_input input, size_t allowance_bytes,
                            world_buffer *out)
{
    frame *next = &shared->frame;
    begin_frame(self, shared, input);
    stream_outcome outcome = choose_target(self, shared, allowance_bytes);
    add_world(self, shared);
    array_extend(&self->pages, shared->target.count);
    for (size_t page = 0; page < self->pages.count; page++) {
        add_page(self, shared, page);
    }
    next->whole = outcome.whole;
    (self->format == STREAM_BINARY ? frame_end_binary : frame_end_json)(next, out);
    self->since = shared->picture->version;
    outcome.has_news =
        next->reset || next->deleted.count + next->left.count + next->record_count + next->moves.size > 0;
    return outcome;
}

// Their lives

stream *stream_create(const stream_def *def)
{
    stream *self = memory_allocate(sizeof *self);
    char *player = memory_copy_text(text_or_empty(def->viewer.player));
    *self = (stream){.interest = {{def->viewer.role, player}, def->radius, def->around},
                     .player = player,
                     .format = def->format,
                     .precision = def->precision};
    world_write_value(&self->components, NULL, def->components);
    return self;
}

void stream_destroy(stream *self)
{
    if (self == NULL) {
        return;
    }
    forget_all(self);
    free(self->player);
    world_writer_free(&self->components);
    array_free(&self->pages);
    array_free(&self->named);
    array_free(&self->shown[0]);
    array_free(&self->shown[1]);
    free(self);
}

streamer *streamer_create(world *w)
{
    streamer *self = memory_zeroed(1, sizeof *self);
    self->frame.picture = self->picture = picture_create(w);
    return self;
}

void streamer_catch_up(streamer *self)
{
    picture_catch_up(self->picture);
}

void streamer_destroy(streamer *self)
{
    if (self == NULL) {
        return;
    }
    picture_destroy(self->picture);
    array_free(&self->frame.deleted);
    array_free(&self->frame.left);
    world_buffer_free(&self->frame.records);
    world_writer_free(&self->frame.writer);
    world_buffer_free(&self->frame.names);
    world_buffer_free(&self->frame.moves);
    array_free(&self->record.steps);
    array_free(&self->kept);
    array_free(&self->wanted);
    array_free(&self->target);
    array_free(&self->ancestors);
    free(self);
}
