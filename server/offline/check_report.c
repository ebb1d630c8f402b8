#include "server/offline/check_report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <world/json.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/log_file.h"

static const char *const outcomes[] = {
    [WORLD_CHECK_PASSED] = "passed",     [WORLD_CHECK_DIFFERED] = "differed", [WORLD_CHECK_CRASHED] = "crashed",
    [WORLD_CHECK_UNUSABLE] = "unusable", [WORLD_CHECK_WARNED] = "warned",
};

void check_report_text(const checked_file *file, FILE *out)
{
    const char *rest = file->result.message;
    world_buffer line = {0};
    world_buffer_print(&line, "%s ", file->result.outcome == WORLD_CHECK_PASSED ? "ok  " : "FAIL");
    while (*rest != 0) {
        // The message's own lines are indented. Any other break is in a user's text, and is escaped.
        const char *end = strstr(rest, "\n  ");
        size_t size = end != NULL ? (size_t)(end - rest) : strlen(rest);
        world_buffer_append(&line, rest, size);
        log_file_write_text(out, &line);
        line.size = 0;
        rest += size + (end != NULL);
    }
    world_buffer_free(&line);
}

// A value that was cut to fit is no longer JSON, and stays text.
static void write_json_text(world_writer *writer, const char *key, const char *json)
{
    world_writer parsed = {0};
    world_error ignored;
    world_value value = world_json_parse(json, strlen(json), &parsed, &ignored);
    if (value.bytes != NULL) {
        world_write_value(writer, key, value);
    } else {
        world_write_text(writer, key, json);
    }
    world_writer_free(&parsed);
}

static void write_finding(world_writer *writer, const world_check_result *result)
{
    world_write_text(writer, "way", world_check_way_name(result->way));
    if (result->property[0] != 0) {
        world_write_id(writer, "entity", result->entity);
        world_write_text(writer, "entityName", result->entity_name);
        world_write_text(writer, "property", result->property);
        write_json_text(writer, "expected", result->expected);
        write_json_text(writer, "actual", result->actual);
        world_write_text(writer, "writer", result->writer);
    }
    world_write_text(writer, "hint", result->hint);
}

void check_report_json(const checked_file *file, FILE *out)
{
    const world_check_result *result = &file->result;
    char *path = memory_copy_text(file->path);
    text_mend(path);
    world_writer line = {0};
    world_write_object(&line, NULL);
    world_write_text(&line, "file", path);
    world_write_text(&line, "outcome", outcomes[result->outcome]);
    if (result->outcome != WORLD_CHECK_UNUSABLE) {
        world_write_number(&line, "tick", (double)result->tick);
    }
    if (result->outcome == WORLD_CHECK_PASSED || result->outcome == WORLD_CHECK_WARNED) {
        char hash[17];
        snprintf(hash, sizeof hash, "%016" PRIx64, result->hash);
        world_write_text(&line, "hash", hash);
    } else if (result->outcome != WORLD_CHECK_UNUSABLE) {
        write_finding(&line, result);
    }
    world_write_text(&line, "message", result->message);
    world_write_array(&line, "warnings");
    for (const char *rest = result->warnings; *rest != 0;) {
        size_t size = strcspn(rest, "\n");
        world_write_sized_text(&line, NULL, rest, size);
        rest += size + (rest[size] != 0);
    }
    world_write_end(&line);
    world_write_end(&line);
    log_file_write_json(out, world_writer_value(&line));
    world_writer_free(&line);
    free(path);
}

// XML cannot hold most control characters, U+FFFE or U+FFFF, even as references.
static void put_escaped(world_buffer *out, const char *text, size_t size)
{
    char *mended = memcpy(memory_zeroed(size + 1, 1), text, size);
    text_mend(mended);
    for (const char *at = mended; *at != 0; at++) {
        if (strchr("<>&\"\t\r", *at) != NULL) {
            world_buffer_print(out, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            world_buffer_append(out, "?", 1);
            at += 2;
        } else {
            world_buffer_append(out, (unsigned char)*at < ' ' && *at != '\n' ? "?" : at, 1);
        }
    }
    free(mended);
}

static void put_case(const checked_file *file, world_buffer *out)
{
    const world_check_result *result = &file->result;
    uint64_t ms = (uint64_t)(file->seconds * 1000); // %f would follow the locale
    world_buffer_print(out, "    <testcase classname=\"worldd.check\" name=\"");
    put_escaped(out, file->path, strlen(file->path));
    world_buffer_print(out, "\" time=\"%" PRIu64 ".%03" PRIu64 "\">\n", ms / 1000, ms % 1000);
    if (result->outcome != WORLD_CHECK_PASSED) {
        const char *element = result->outcome == WORLD_CHECK_UNUSABLE ? "error" : "failure";
        world_buffer_print(out, "      <%s type=\"%s\" message=\"", element, outcomes[result->outcome]);
        put_escaped(out, result->message, strcspn(result->message, "\n"));
        world_buffer_print(out, "\">");
        put_escaped(out, result->message, strlen(result->message));
        world_buffer_print(out, "</%s>\n", element);
    }
    if (result->warnings[0] != 0) {
        world_buffer_print(out, "      <system-err>");
        put_escaped(out, result->warnings, strlen(result->warnings));
        world_buffer_print(out, "</system-err>\n");
    }
    world_buffer_print(out, "    </testcase>\n");
}

void check_report_junit(const checked_file *files, size_t count, world_buffer *out)
{
    size_t totals[WORLD_COUNT(outcomes)] = {0};
    for (size_t i = 0; i < count; i++) {
        totals[files[i].result.outcome]++;
    }
    world_buffer_print(out,
                       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                       "  <testsuite name=\"worldd check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                       count, count - totals[WORLD_CHECK_PASSED] - totals[WORLD_CHECK_UNUSABLE],
                       totals[WORLD_CHECK_UNUSABLE]);
    for (size_t i = 0; i < count; i++) {
        put_case(&files[i], out);
    }
    world_buffer_print(out, "  </testsuite>\n</testsuites>\n");
}
