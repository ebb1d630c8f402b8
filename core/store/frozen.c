#include "store/frozen.h"

#include "base/map.h"
#include "base/memory.h"

enum { MOST_COUNTED_BY_A_BORROWER = GROUP_PAGES / 4 }; // bounds the stale pages that a lender keeps

static void retain(atomic_size_t *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

static bool release_was_last(atomic_size_t *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

static frozen_page *copy_page(world_type type, const void *elements)
{
    size_t size = (size_t)type_infos[type].size_bytes * PAGE_SLOTS;
    if (memcmp(elements, column_zero_page, size) == 0) {
        return NULL;
    }
    frozen_page *page = memory_allocate(sizeof *page + size);
    atomic_init(&page->references, 1);
    memcpy(page->bytes, elements, size);
    for (size_t i = 0; type_infos[type].is_handle && i < PAGE_SLOTS; i++) {
        blob_retain(((blob **)page->bytes)[i]);
    }
    return page;
}

static void free_group(frozen_group *group, world_type type)
{
    EACH_BIT(group->counted, i) {
        frozen_page *page = group->pages[i];
        if (!release_was_last(&page->references)) {
            continue;
        }
        for (size_t slot = 0; type_infos[type].is_handle && slot < PAGE_SLOTS; slot++) {
            blob_release(((blob **)page->bytes)[slot]);
        }
        free(page);
    }
    free(group);
}

static void release_group(frozen_group *group, world_type type)
{
    while (group != NULL && release_was_last(&group->references)) {
        frozen_group *lender = group->lender;
        free_group(group, type);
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

void frozen_release(frozen_column *self)
{
    if (self == NULL || !release_was_last(&self->references)) {
        return;
    }
    ARRAY_EACH(&self->groups, group) {
        release_group(*group, self->type);
    }
    array_free(&self->groups);
    free(self->name);
    free(self);
}

static frozen_group *group_at(const frozen_column *self, size_t group)
{
    return self != NULL && group < self->groups.count ? self->groups.items[group] : NULL;
}

const void *frozen_page_at(const frozen_column *self, size_t page)
{
    const frozen_group *group = group_at(self, page / GROUP_PAGES);
    return group != NULL && group->pages[page % GROUP_PAGES] != NULL ? group->pages[page % GROUP_PAGES]->bytes : NULL;
}

static frozen_group *reach_group(frozen_column *self, size_t group)
{
    array_extend(&self->groups, group + 1);
    if (self->groups.items[group] == NULL) {
        self->groups.items[group] = memory_zeroed(1, sizeof(frozen_group));
        atomic_init(&self->groups.items[group]->references, 1);
    }
    return self->groups.items[group];
}

static void put_page(frozen_column *self, size_t page, frozen_page *contents)
{
    if (contents != NULL) {
        frozen_group *group = reach_group(self, page / GROUP_PAGES);
        group->pages[page % GROUP_PAGES] = contents;
        group->counted |= bit_of(page);
    }
}

void frozen_add_page(frozen_column *self, size_t page, const void *elements)
{
    put_page(self, page, copy_page(self->type, elements));
}

void frozen_share_pages(frozen_column *self, const frozen_column *from, size_t page, size_t end)
{
    for (; page < end; page++) {
        const frozen_group *group = group_at(from, page / GROUP_PAGES);
        if (group != NULL && group->pages[page % GROUP_PAGES] != NULL) {
            retain(&group->pages[page % GROUP_PAGES]->references);
            put_page(self, page, group->pages[page % GROUP_PAGES]);
        }
    }
}

static void keep_pages(frozen_column *fresh, size_t group, frozen_group *old, uint64_t unwritten)
{
    uint64_t kept = 0;
    for (size_t i = 0; i < GROUP_PAGES; i++) {
        kept |= (uint64_t)(old->pages[i] != NULL) << i;
    }
    kept &= unwritten;
    if (kept == 0) {
        return;
    }
    uint64_t borrowed = old->lender != NULL ? kept & ~old->counted : kept;
    borrowed = bit_count(~borrowed) <= MOST_COUNTED_BY_A_BORROWER ? borrowed : 0;
    frozen_group *made = reach_group(fresh, group);
    EACH_BIT(kept, i) {
        made->pages[i] = old->pages[i];
    }
    EACH_BIT(kept & ~borrowed, i) {
        retain(&old->pages[i]->references);
    }
    made->counted |= kept & ~borrowed;
    if (borrowed != 0) {
        made->lender = old->lender != NULL ? old->lender : old;
        retain(&made->lender->references);
    }
}

static void freeze_group(frozen_column *fresh, const column *values, size_t group)
{
    frozen_group *old = group_at(values->frozen, group);
    if (values->groups[group].stamp <= values->frozen_stamp) {
        if (old != NULL) {
            retain(&old->references);
            array_extend(&fresh->groups, group + 1);
            fresh->groups.items[group] = old;
        }
        return;
    }
    uint64_t written = 0;
    for (size_t i = 0; i < GROUP_PAGES; i++) {
        written |= (uint64_t)(values->stamps[group * GROUP_PAGES + i] > values->frozen_stamp) << i;
    }
    EACH_BIT(written, i) {
        frozen_add_page(fresh, group * GROUP_PAGES + i, values->pages[group * GROUP_PAGES + i]);
    }
    if (old != NULL) {
        keep_pages(fresh, group, old, ~written);
    }
}

void frozen_update(column *values, uint64_t seen)
{
    if (values->stamp <= values->frozen_stamp) {
        return;
    }
    frozen_column *fresh = frozen_create(values->name, values->type);
    for (size_t group = 0; group < values->page_count / GROUP_PAGES; group++) {
        freeze_group(fresh, values, group);
    }
    if (fresh->groups.count == 0) {
        frozen_release(fresh);
        fresh = NULL;
    }
    frozen_release(values->frozen);
    values->frozen = fresh;
    values->frozen_stamp = seen;
}

static void thaw_group(column *values, const frozen_column *target, size_t group)
{
    bool written = group < values->page_count / GROUP_PAGES && values->groups[group].stamp > values->frozen_stamp;
    if (!written && group_at(target, group) == group_at(values->frozen, group)) {
        return;
    }
    for (size_t page = group * GROUP_PAGES; page < (group + 1) * GROUP_PAGES; page++) {
        const void *elements = frozen_page_at(target, page);
        if (elements != frozen_page_at(values->frozen, page) ||
            (written && values->stamps[page] > values->frozen_stamp)) {
            column_write_page(values, page, elements != NULL ? elements : column_zero_page);
        }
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
