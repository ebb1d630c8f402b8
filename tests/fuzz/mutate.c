// Changes JSON a value at a time. Changed bytes seldom parse, and more seldom still name a field.

#include <float.h>
#include <string.h>
#include <world/json.h>

#include "base/array.h"
#include "base/text.h"
#include "protocol/file.h"
#include "tests/dice.h"
#include "tests/fuzz/fuzz.h"

enum { TEXT_ROOM_BYTES = 8192 };

static const double edges[] = {
    0,     1,     -1,     2,          3,      0.5,        -0.5,    64,       255,     256,  65535,
    65536, 1e-45, 1e-38,  1e-20,      1e-7,   0.001,      1000,    1e6,      -1e6,    1e10, 1e19,
    -1e19, 1e30,  0x1p31, 0x1p32 - 1, 0x1p32, 0x1p53 - 1, FLT_MAX, -FLT_MAX, DBL_MAX,
};

static world_buffer dictionary;
static ARRAY(const char *) words;

typedef struct mutation {
    dice dice;
    ARRAY(world_item) items; // of every container
    world_value victim;
    world_writer out;
} mutation;

void fuzz_read_words(const char *path)
{
    world_error error;
    INVARIANT(file_read(path, FILE_MAX_BYTES, &dictionary, &error));
    char *rest = NULL;
    for (char *word = strtok_r((char *)world_buffer_text(&dictionary), "\"\n", &rest); word != NULL;
         word = strtok_r(NULL, "\"\n", &rest)) {
        array_push(&words, word);
    }
}

static size_t below(mutation *self, size_t bound)
{
    return dice_below(&self->dice, (uint32_t)bound);
}

static world_item any_item(mutation *self)
{
    return self->items.items[below(self, self->items.count)];
}

static const char *any_word(mutation *self)
{
    world_item item = any_item(self);
    const char *own = below(self, 2) == 0 ? item.key : world_value_text(item.value);
    return own != NULL || words.count == 0 ? text_or_empty(own) : words.items[below(self, words.count)];
}

static void write_changed_text(mutation *self, const char *key, const char *text)
{
    char changed[TEXT_ROOM_BYTES + 1];
    size_t size = strnlen(text, TEXT_ROOM_BYTES);
    memcpy(changed, text, size);
    changed[LLVMFuzzerMutate((uint8_t *)changed, size, TEXT_ROOM_BYTES)] = 0;
    text_mend(changed);
    world_write_text(&self->out, key, changed);
}

static void write_like(mutation *self, const char *key, world_value model)
{
    const char *text = world_value_text(model);
    switch (world_value_shape(model)) {
    case WORLD_NUMBER:
        world_write_number(&self->out, key, edges[below(self, WORLD_COUNT(edges))]);
        break;
    case WORLD_BOOLEAN:
        world_write_boolean(&self->out, key, !world_value_boolean(model));
        break;
    case WORLD_TEXT:
        if (strlen(text) > WORLD_MAX_NAME_BYTES || below(self, 4) == 0) {
            write_changed_text(self, key, text);
        } else {
            world_write_text(&self->out, key, any_word(self));
        }
        break;
    default:
        world_write_value(&self->out, key, any_item(self).value);
    }
}

// Values under one key tend to fit one another's places.
static world_value namesake(mutation *self, const char *key)
{
    world_item item = any_item(self);
    for (size_t tries = 0; key != NULL && tries < self->items.count && !text_equal(text_or_empty(item.key), key);
         tries++) {
        item = any_item(self);
    }
    return item.value;
}

static void write_victim(mutation *self, const char *key)
{
    switch (below(self, 8)) {
    case 0:
        break;
    case 1:
        world_write_value(&self->out, key, namesake(self, key));
        break;
    case 2:
        world_write_value(&self->out, key, self->victim);
        world_write_value(&self->out, key != NULL ? any_word(self) : NULL, self->victim);
        break;
    case 3:
        world_write_value(&self->out, key, self->victim);
        key = key != NULL ? any_word(self) : NULL;
        world_write_value(&self->out, key, namesake(self, key));
        break;
    default:
        write_like(self, key, self->victim);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth
static void write_around_victim(mutation *self, const char *key, world_value value)
{
    if (value.bytes == self->victim.bytes) {
        write_victim(self, key);
    } else if (self->victim.bytes < value.bytes || self->victim.bytes >= value.bytes + world_value_size(value)) {
        world_write_value(&self->out, key, value);
    } else {
        (world_value_shape(value) == WORLD_ARRAY ? world_write_array : world_write_object)(&self->out, key);
        WORLD_EACH_ITEM(value, item) {
            write_around_victim(self, item.key, item.value);
        }
        world_write_end(&self->out);
    }
}

static void list_items(mutation *self, world_value container)
{
    WORLD_EACH_ITEM(container, item) {
        array_push(&self->items, item);
    }
}

size_t fuzz_take_mutant(world_buffer *mutant, uint8_t *bytes, size_t size, size_t room)
{
    if (mutant->size > 0 && mutant->size <= room) {
        size = mutant->size;
        memcpy(bytes, mutant->bytes, size);
    } else {
        size = LLVMFuzzerMutate(bytes, size, room);
    }
    world_buffer_free(mutant);
    return size;
}

size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    mutation self = {.dice = {seed}};
    world_writer parsed = {0};
    world_buffer text = {0};
    world_error error;
    world_value document = world_json_parse((const char *)bytes, size, &parsed, &error);
    list_items(&self, document);
    for (size_t i = 0; i < self.items.count; i++) {
        list_items(&self, self.items.items[i].value);
    }
    if (self.items.count > 0 && below(&self, 4) != 0) {
        self.victim = any_item(&self).value;
        write_around_victim(&self, NULL, document);
        world_json_print(world_writer_value(&self.out), &text);
    }
    array_free(&self.items);
    world_writer_free(&self.out);
    world_writer_free(&parsed);
    return fuzz_take_mutant(&text, bytes, size, room);
}
