#include "protocol/results.h"

#include <inttypes.h>
#include <world/json.h>

#include "scene/describe.h"

static void write_value(results_stream *out, const char *after)
{
    out->text.size = 0;
    world_json_print(world_writer_value(&out->value), &out->text);
    world_writer_clear(&out->value);
    fwrite(out->text.bytes, 1, out->text.size, out->file);
    fputs(after, out->file);
}

void results_write_line(results_stream *out)
{
    write_value(out, "\n");
}

void results_describe_event(const world_event *event, world_writer *writer)
{
    world_write_number(writer, "tick", (double)event->tick);
    world_write_text(writer, "name", event->name);
    if (event->data.bytes != NULL) {
        world_write_value(writer, "data", event->data);
    } else {
        world_write_null(writer, "data");
    }
}

void results_write_event(results_stream *out, const world_event *event)
{
    world_write_object(&out->value, NULL);
    results_describe_event(event, &out->value);
    world_write_end(&out->value);
    results_write_line(out);
}

static void write_opening(FILE *out, world *w)
{
    fprintf(out, "{\"tick\":%" PRIu64 ",\"hash\":\"%016" PRIx64 "\",\"entities\":", world_tick(w), world_hash(w));
}

void results_write_state(results_stream *out, world *w)
{
    write_opening(out->file, w);
    fputc('[', out->file);
    for (world_entity entity = world_next_entity(w, 0); entity != 0;) {
        world_describe_entity(w, entity, &out->value, NULL);
        entity = world_next_entity(w, entity);
        write_value(out, entity != 0 ? "," : "");
    }
    fputs("],\"tables\":", out->file);
    describe_tables(w, &out->value, NULL);
    write_value(out, "}\n");
}

void results_write_closing_line(FILE *out, world *w)
{
    write_opening(out, w);
    fprintf(out, "%zu}\n", world_entity_count(w));
}

void results_stream_free(results_stream *out)
{
    world_writer_free(&out->value);
    world_buffer_free(&out->text);
}
