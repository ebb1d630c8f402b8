// Lists of sources, and their forms as a level's member and as rows.

#include "base/memory.h"
#include "script/program.h"
#include "store/field.h"
#include "store/index.h"

static size_t place_of(const script_sources *sources, const char *name)
{
    size_t low = 0;
    for (size_t high = sources->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(blob_text(sources->items[middle].name), name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const script_source *sources_find(const script_sources *sources, const char *name)
{
    size_t place = place_of(sources, name);
    bool found = place < sources->count && text_equal(blob_text(sources->items[place].name), name);
    return found ? &sources->items[place] : NULL;
}

static void release(script_source source)
{
    blob_release(source.name);
    blob_release(source.path);
    blob_release(source.text);
}

void sources_put(script_sources *sources, script_source source)
{
    blob_retain(source.name);
    blob_retain(source.path);
    blob_retain(source.text);
    size_t place = place_of(sources, blob_text(source.name));
    if (sources_find(sources, blob_text(source.name)) != NULL) {
        release(sources->items[place]);
        sources->items[place] = source;
    } else {
        array_insert(sources, place, source);
    }
}

// Lua reads every line end as "\n", so a checkout with CRLF is the same script, and should have the same hash.
static blob *blob_of_source(const char *text)
{
    char *plain = memory_copy_text(text);
    text_drop_carriage_returns(plain);
    blob *made = blob_of_text(plain);
    free(plain);
    return made;
}

static bool read_one(script_sources *sources, world_item item, world_error *error)
{
    enum { PATH, TEXT };
    static const world_field fields[] = {[PATH] = {"path", WORLD_STRING}, [TEXT] = {"source", WORLD_STRING}};
    world_datum data[WORLD_COUNT(fields)] = {0};
    bool is_path = world_value_shape(item.value) == WORLD_TEXT;
    if (!is_path && !fields_read(NULL, (world_fields)WORLD_FIELDS(fields), item.value, false, data, error)) {
        return false;
    }
    if (is_path || data[TEXT].given.bytes == NULL) {
        return world_error_set(error, WORLD_INVALID, "%s",
                               is_path || data[PATH].text[0] != 0
                                   ? "the file has not been read; load the level from a file, or give {\"source\": ...}"
                                   : "expected a path, or an object with a `source`");
    }
    script_source source = {blob_of_text(item.key), blob_of_text(data[PATH].text), blob_of_source(data[TEXT].text)};
    const script_source *old = sources_find(sources, item.key);
    bool keeps_path = old != NULL && data[PATH].given.bytes == NULL;
    sources_put(sources, (script_source){source.name, keeps_path ? old->path : source.path, source.text});
    release(source);
    return true;
}

bool sources_read(script_sources *sources, world_value scripts, world_error *error)
{
    WORLD_EACH_ITEM(scripts, item) {
        if (!read_one(sources, item, error)) {
            return world_error_within(error, "%.100s", item.key);
        }
        if (sources->count > SCRIPT_MAX_COUNT) {
            return world_error_set(error, WORLD_LIMIT, "a world may have %d scripts at most", SCRIPT_MAX_COUNT);
        }
    }
    return true;
}

script_sources sources_of_rows(const world_schema *rows)
{
    script_sources sources = {0};
    EACH_ROW(rows, slot) {
        sources_put(&sources, (script_source){COLUMN_GET(&rows->columns[SOURCE_NAME], blob *, slot),
                                              COLUMN_GET(&rows->columns[SOURCE_PATH], blob *, slot),
                                              COLUMN_GET(&rows->columns[SOURCE_TEXT], blob *, slot)});
    }
    return sources;
}

void sources_write_rows(const script_sources *sources, world_schema *rows)
{
    column *names = &rows->columns[SOURCE_NAME];
    EACH_ROW(rows, slot) {
        if (sources_find(sources, column_text(names, slot)) == NULL) {
            table_remove_slot(rows->table, slot);
        }
    }
    ARRAY_EACH(sources, source) {
        size_t slot = index_next_text(names, blob_text(source->name), 0);
        slot = slot != NO_SLOT ? slot : table_add(rows->table, NULL);
        column_write(names, slot, (const void *)&source->name);
        column_write(&rows->columns[SOURCE_PATH], slot, (const void *)&source->path);
        column_write(&rows->columns[SOURCE_TEXT], slot, (const void *)&source->text);
    }
}

void sources_describe(const script_sources *sources, world_writer *writer, const char *key)
{
    world_write_object(writer, key);
    ARRAY_EACH(sources, source) {
        world_write_object(writer, blob_text(source->name));
        world_write_value(writer, "path", blob_value(source->path));
        world_write_text(writer, "source", blob_text(source->text));
        world_write_end(writer);
    }
    world_write_end(writer);
}

bool sources_equal(const script_sources *a, const script_sources *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = blob_equal(a->items[i].name, b->items[i].name) && blob_equal(a->items[i].path, b->items[i].path) &&
               blob_equal(a->items[i].text, b->items[i].text);
    }
    return same;
}

void sources_free(script_sources *sources)
{
    ARRAY_EACH(sources, source) {
        release(*source);
    }
    array_free(sources);
}
