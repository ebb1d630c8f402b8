#include "store/frozen.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/spares.h"

enum { MOST_COUNTED_BY_A_BORROWER = GROUP_PAGES / 4 }; // bounds the stale pages that a lender keeps

// Between snapshots, all that they touch leaves the cache. So each loop here asks for memory some turns ahead.
enum { PAGES_AHEAD = 8, GROUPS_AHEAD = 8 };

static void retain(atomic_size_t *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

// The only holder needs no locked instruction, which would hold up every cache miss that is under way.
static bool release_was_last(atomic_size_t *references)
{
    return atomic_load_explicit(references, memory_order_acquire) == 1 ||
           atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

static size_t page_bytes(world_type type)
{
    return (size_t)type_infos[type].size_bytes * PAGE_SLOTS;
}

static frozen_page *allocate_page(world_type type)
{
    return memory_allocate(sizeof(frozen_page) + page_bytes(type));
}

// For a page whose bytes have been filled in. Frees it, and returns NULL, if they are all zero.
static frozen_page *finish_page(frozen_page *page, world_type type)
{
    if (memcmp(page->bytes, column_zero_page, page_bytes(type)) == 0) {
        free(page);
        return NULL;
    }
    atomic_init(&page->references, 1);
    for (size_t i = 0; type_infos[type].is_handle && i < PAGE_SLOTS; i++) {
        blob_retain(((blob **)page->bytes)[i]);
    }
    return page;
}

// It has no pages yet.
static frozen_group *allocate_group(size_t room, spare_list *unused)
{
    frozen_group *group = unused != NULL && unused->count > 0
                              ? array_pop(unused)
                              : memory_allocate(sizeof *group + room * sizeof(frozen_page *));
    atomic_init(&group->references, 1);
    group->present = group->counted = 0;
    group->lender = NULL;
    return group;
}

static frozen_page *page_in(const frozen_group *group, size_t page)
{
    if (group == NULL || (group->present & bit_of(page)) == 0) {
        return NULL;
    }
    const frozen_group *holder = group->lender == NULL || (group->counted & bit_of(page)) != 0 ? group : group->lender;
    return holder->pages[bit_count(holder->counted & (bit_of(page) - 1))];
}

static void free_group(frozen_group *group, world_type type, spare_list *unused)
{
    for (size_t i = 0, count = bit_count(group->counted); i < count; i++) {
        frozen_page *page = group->pages[i];
        if (!release_was_last(&page->references)) {
            continue;
        }
        for (size_t slot = 0; type_infos[type].is_handle && slot < PAGE_SLOTS; slot++) {
            blob_release(((blob **)page->bytes)[slot]);
        }
        spare_list_add(&unused[SPARE_PAGES], page);
    }
    if (group->lender != NULL) {
        spare_list_add(&unused[SPARE_BORROWERS], group);
    } else {
        free(group);
    }
}

static void release_group(frozen_group *group, world_type type, spare_list *unused)
{
    while (group != NULL && release_was_last(&group->references)) {
        frozen_group *lender = group->lender;
        free_group(group, type, unused);
        group = lender;
    }
}

frozen_column *frozen_create(const char *name, world_type type)
{
    frozen_column *self = memory_zeroed(1, sizeof *self);
    atomic_init(&self->references, 1);
    self->name = memory_copy_text(name);
    self->key = map_digest_text(name);
    self->type = type;
    return self;
}

frozen_column *frozen_retain(frozen_column *self)
{
    if (self != NULL) {
        retain(&self->references);
    }
    return self;
}

static frozen_group *group_at(const frozen_column *self, size_t group)
{
    return self != NULL && group < self->groups.count ? self->groups.items[group] : NULL;
}

__attribute__((always_inline)) static inline void prefetch_for_freeing(const frozen_group *group)
{
    bool will_go = group != NULL && atomic_load_explicit(&group->references, memory_order_relaxed) == 1;
    for (size_t i = 0, count = will_go ? bit_count(group->counted) : 0; i < count; i++) {
        __builtin_prefetch(group->pages[i]);
    }
}

void frozen_release(frozen_column *self)
{
    if (self == NULL || !release_was_last(&self->references)) {
        return;
    }
    spare_list unused[SPARE_KINDS] = {0};
    for (size_t group = 0; group < self->groups.count; group++) {
        prefetch_for_freeing(group_at(self, group + GROUPS_AHEAD));
        release_group(self->groups.items[group], self->type, unused);
    }
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        spares_keep(self->spares[kind], &unused[kind]);
        spares_release(self->spares[kind]);
    }
    array_free(&self->groups);
    free(self->name);
    free(self);
}

const void *frozen_page_at(const frozen_column *self, size_t page)
{
    const frozen_page *found = page_in(group_at(self, page / GROUP_PAGES), page);
    return found != NULL ? found->bytes : NULL;
}

static void put_group(frozen_column *self, size_t place, frozen_group *group)
{
    if (group != NULL) {
        array_extend(&self->groups, place + 1);
        self->groups.items[place] = group;
    }
}

static void put_page(frozen_column *self, size_t page, frozen_page *contents)
{
    if (contents == NULL) {
        return;
    }
    frozen_group *group = group_at(self, page / GROUP_PAGES);
    if (group == NULL) {
        group = allocate_group(GROUP_PAGES, NULL);
        put_group(self, page / GROUP_PAGES, group);
    }
    INVARIANT(group->counted < bit_of(page));
    group->pages[bit_count(group->counted)] = contents;
    group->present = group->counted |= bit_of(page);
}

void frozen_add_page(frozen_column *self, size_t page, const void *elements)
{
    frozen_page *copy = allocate_page(self->type);
    memcpy(copy->bytes, elements, page_bytes(self->type));
    put_page(self, page, finish_page(copy, self->type));
}

void frozen_share_pages(frozen_column *self, const frozen_column *from, size_t page, size_t end)
{
    for (; page < end; page++) {
        frozen_page *shared = page_in(group_at(from, page / GROUP_PAGES), page);
        if (shared != NULL) {
            retain(&shared->references);
            put_page(self, page, shared);
        }
    }
}

typedef struct written_page {
    const uint8_t *elements;
    frozen_page *copy;
} written_page;

typedef ARRAY(written_page) written_pages;

// Gives each the memory for its copy. Spares come in the order of their release, and so mostly of their addresses.
static void list_written(const column *values, spare_list unused, written_pages *list)
{
    array_reserve(list, unused.count);
    for (size_t group = 0; group < values->page_count / GROUP_PAGES; group++) {
        EACH_BIT(values->groups[group].unfrozen, i) {
            frozen_page *copy = list->count < unused.count ? unused.items[list->count] : allocate_page(values->type);
            array_push(list, (written_page){values->pages[group * GROUP_PAGES + i], copy});
        }
    }
    spare_list_free(&unused, list->count);
}

static void copy_written(written_pages *list, world_type type)
{
    size_t size = page_bytes(type);
    for (size_t i = 0; i < list->count; i++) {
        written_page each = list->items[i];
        written_page ahead = list->items[i + PAGES_AHEAD < list->count ? i + PAGES_AHEAD : i];
        __builtin_prefetch(ahead.copy);
        for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES) {
            __builtin_prefetch(ahead.elements + offset);
            __builtin_prefetch(ahead.copy->bytes + offset + CACHE_LINE_BYTES - 1);
            memcpy(each.copy->bytes + offset, each.elements + offset, CACHE_LINE_BYTES);
        }
        list->items[i].copy = finish_page(each.copy, type);
    }
}

// The group that follows `old`, which may be NULL. It takes over one of `copies` for each page that was written.
static frozen_group *next_group(frozen_group *old, uint64_t written, const written_page *copies, spare_list *borrowers)
{
    uint64_t kept = old != NULL ? old->present & ~written : 0;
    uint64_t borrowed = kept != 0 && old->lender != NULL ? kept & ~old->counted : kept;
    borrowed = bit_count(~borrowed) <= MOST_COUNTED_BY_A_BORROWER ? borrowed : 0;
    uint64_t own = written | (kept & ~borrowed);
    frozen_group *made =
        borrowed != 0 ? allocate_group(MOST_COUNTED_BY_A_BORROWER, borrowers) : allocate_group(bit_count(own), NULL);
    size_t count = 0;
    EACH_BIT(own, i) {
        frozen_page *page = (written & bit_of(i)) != 0 ? copies++->copy : page_in(old, i);
        if ((kept & bit_of(i)) != 0) {
            retain(&page->references);
        }
        if (page != NULL) {
            made->pages[count++] = page;
            made->counted |= bit_of(i);
        }
    }
    made->present = made->counted | borrowed;
    if (borrowed != 0) {
        made->lender = old->lender != NULL ? old->lender : old;
        retain(&made->lender->references);
    }
    if (made->present == 0) {
        free(made);
        return NULL;
    }
    return made;
}

// Asks for a group that will soon be read, and for the lender of one that will be read sooner.
__attribute__((always_inline)) static inline void prefetch_groups(const frozen_column *old, size_t group)
{
    const frozen_group *near = group_at(old, group + GROUPS_AHEAD);
    __builtin_prefetch(group_at(old, group + 2 * (size_t)GROUPS_AHEAD));
    __builtin_prefetch(near != NULL ? near->lender : NULL);
}

static void add_groups(frozen_column *fresh, column *values, const written_pages *list, uint64_t seen)
{
    array_reserve(&fresh->groups, values->page_count / GROUP_PAGES);
    spare_list borrowers = spares_take(fresh->spares[SPARE_BORROWERS]);
    size_t next = 0;
    for (size_t place = 0; place < values->page_count / GROUP_PAGES; place++) {
        prefetch_groups(values->frozen, place);
        column_group *live = &values->groups[place];
        frozen_group *group = group_at(values->frozen, place);
        if (live->unfrozen != 0) {
            group = next_group(group, live->unfrozen, &list->items[next], &borrowers);
            next += bit_count(live->unfrozen);
        } else if (group != NULL) {
            retain(&group->references);
        }
        put_group(fresh, place, group);
        // A page that a running loop holds has the clock's stamp already, so its next write would not be noted.
        live->unfrozen = live->stamp > seen ? live->unfrozen : 0;
    }
    spare_list_free(&borrowers, 0);
}

void frozen_update(column *values, uint64_t seen)
{
    if (values->stamp <= values->frozen_stamp) {
        return;
    }
    frozen_column *old = values->frozen;
    frozen_column *fresh = frozen_create(values->name, values->type);
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        fresh->spares[kind] =
            old != NULL && old->spares[kind] != NULL ? spares_retain(old->spares[kind]) : spares_create();
    }
    written_pages list = {0};
    list_written(values, spares_take(fresh->spares[SPARE_PAGES]), &list);
    copy_written(&list, values->type);
    add_groups(fresh, values, &list, seen);
    array_free(&list);
    if (fresh->groups.count == 0) {
        frozen_release(fresh);
        fresh = NULL;
    }
    frozen_release(old);
    values->frozen = fresh;
    values->frozen_stamp = seen;
}

static void thaw_group(column *values, const frozen_column *target, size_t group)
{
    uint64_t written = group < values->page_count / GROUP_PAGES ? values->groups[group].unfrozen : 0;
    if (written == 0 && group_at(target, group) == group_at(values->frozen, group)) {
        return;
    }
    for (size_t page = group * GROUP_PAGES; page < (group + 1) * GROUP_PAGES; page++) {
        const void *elements = frozen_page_at(target, page);
        if (elements != frozen_page_at(values->frozen, page) || (written & bit_of(page)) != 0) {
            column_write_page(values, page, elements != NULL ? elements : column_zero_page);
        }
    }
    if (group < values->page_count / GROUP_PAGES) {
        values->groups[group].unfrozen = 0;
    }
}

void frozen_thaw(column *values, frozen_column *target)
{
    if (target == values->frozen && values->stamp <= values->frozen_stamp) {
        return;
    }
    size_t groups = values->page_count / GROUP_PAGES;
    groups = target != NULL && target->groups.count > groups ? target->groups.count : groups;
    for (size_t group = 0; group < groups; group++) {
        thaw_group(values, target, group);
    }
    frozen_retain(target);
    frozen_release(values->frozen);
    values->frozen = target;
}
