#include "tests/support.h"
#include "base/map.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <world/json.h>

#include "base/arena.h"
#include "runtime/runtime.h"
#include "runtime/validate.h"
#include "store/field.h"

// Each test has a process of its own, so this is never cleared.
static arena kept;

static bool is_declared(const world *w, const event_def *def)
{
    ARRAY_EACH(&w->events.declared, each) {
        if (*each == def) {
            return true;
        }
    }
    return false;
}

static bool fits(const world_field *field, world_value member)
{
    world_shape shape = world_value_shape(member);
    if (shape == WORLD_ABSENT || shape == WORLD_NULL) {
        return !field->required;
    }
    if (field->type == WORLD_ENTITY) {
        return shape == WORLD_NUMBER; // it may have gone, so it is not looked up
    }
    world_datum datum;
    world_error error;
    return field_read(NULL, field, member, &datum, &error);
}

static const char *event_fault(const world *w, const event_def *def, world_value data)
{
    size_t known = 0;
    for (size_t i = 0; i < def->data.count; i++) {
        world_value member = world_value_get(data, def->data.items[i].name);
        if (!fits(&def->data.items[i], member)) {
            return "has a member that does not fit its declaration";
        }
        known += world_value_shape(member) != WORLD_ABSENT;
    }
    if (known != world_value_count(data)) {
        return "has a member that is not declared";
    }
    return is_declared(w, def) ? NULL : "was never given to events_declare";
}

static void audit_event(const world *w, const event_def *def, world_value data)
{
    const char *fault = event_fault(w, def, data);
    if (fault != NULL) {
        fprintf(stderr, "%s %s: %s\n", def->name, fault, test_print(data));
        abort();
    }
}

world *test_world(const world_settings *settings)
{
    world_error error;
    world *w = world_create(settings, &error);
    cr_assert_not_null(w, "%s", error.message);
    w->events.audit = audit_event;
    return w;
}

void test_finish(world *w)
{
    // Criterion ignores a failed assertion in a suite's .fini, but not a crash.
    if (!runtime_validate(w)) {
        fprintf(stderr, "the world is not valid: %s\n", world_last_error(w)->message);
        abort();
    }
    world_destroy(w);
}

void test_step(world *w, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        assert_ok(w, world_step(w));
        assert_ok(w, runtime_validate(w));
    }
}

void test_copy_state(world *from, world *to)
{
    world_snapshot *taken = world_snapshot_take(from);
    assert_ok(from, taken != NULL);
    world_buffer bytes = {0};
    world_snapshot_encode(taken, &bytes);
    world_snapshot_release(taken);

    world_error error;
    world_snapshot *decoded = world_snapshot_decode(bytes.bytes, bytes.size, &error);
    world_buffer_free(&bytes);
    cr_assert_not_null(decoded, "%s", error.message);
    assert_ok(to, world_restore(to, decoded));
    world_snapshot_release(decoded);
}

static void replace_all(char *text, char from, char to)
{
    for (char *at = strchr(text, from); at != NULL; at = strchr(at, from)) {
        *at = to;
    }
}

static world_value keep_and_free(world_writer *writer)
{
    world_value value = arena_copy_value(&kept, world_writer_value(writer));
    world_writer_free(writer);
    return value;
}

__attribute__((format(printf, 1, 0))) static world_value parse(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = arena_allocate(&kept, size + 1);
    vsnprintf(text, size + 1, format, arguments);
    replace_all(text, '\'', '"');

    world_writer writer = {0};
    world_error error;
    cr_assert_not_null(world_json_parse(text, size, &writer, &error).bytes, "%s in %s", error.message, text);
    return keep_and_free(&writer);
}

world_value test_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    world_value value = parse(format, arguments);
    va_end(arguments);
    return value;
}

const char *test_print(world_value value)
{
    world_buffer out = {0};
    world_json_print(value, &out);
    char *text = arena_copy(&kept, world_buffer_text(&out), out.size + 1);
    world_buffer_free(&out);
    replace_all(text, '"', '\'');
    return text;
}

static world_value call(world *w, const char *method, world_value params)
{
    world_writer result = {0};
    bool succeeded = world_call(w, &(world_request){.method = method, .params = params}, &result);
    cr_assert(succeeded, "%s %s: %s", method, test_print(params), world_last_error(w)->message);
    return keep_and_free(&result);
}

world_value test_call(world *w, const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    world_value params = parse(format, arguments);
    va_end(arguments);
    return call(w, method, params);
}

const world_error *test_refusal(world *w, const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    world_request request = {.method = method, .params = parse(format, arguments)};
    va_end(arguments);

    uint64_t hash = world_hash(w);
    cr_assert_not(world_call(w, &request, NULL), "%s %s succeeded", method, test_print(request.params));
    cr_assert_eq(world_hash(w), hash, "%s %s failed but changed the world", method, test_print(request.params));
    return arena_copy(&kept, world_last_error(w), sizeof(world_error));
}

world_entity test_create(world *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    world_value params = parse(format, arguments);
    va_end(arguments);
    return (world_entity)world_value_number(world_value_get(call(w, "create", params), "entity"));
}

world_vec3 test_position(world *w, world_entity entity)
{
    cr_assert(world_exists(w, entity));
    return world_get_pose(w, entity).position;
}

static bool near(float a, float b)
{
    return fabsf(a - b) <= 1e-5F * (1 + fabsf(b));
}

bool test_near(world_vec3 a, world_vec3 b)
{
    return near(a.x, b.x) && near(a.y, b.y) && near(a.z, b.z);
}

bool test_same_turn(world_quat a, world_quat b)
{
    float sign = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1.0F : 1.0F;
    return near(a.x, sign * b.x) && near(a.y, sign * b.y) && near(a.z, sign * b.z) && near(a.w, sign * b.w);
}

static void digest_event(world *w, const world_event *event, void *context)
{
    uint64_t *digest = context;
    *digest = (*digest * 31 + map_digest_text(event->name)) * 31 +
              map_digest(event->data.bytes, world_value_size(event->data));
}

// Makes a tick and takes it back, as a discarded one is: its inputs stay, and the caches have seen its future.
static void step_and_rewind(world *w, uint64_t expected_hash)
{
    world_snapshot *before = world_snapshot_take(w);
    assert_ok(w, world_step(w));
    cr_assert_eq(world_hash(w), expected_hash, "the restored world differs at tick %d", (int)world_tick(w));
    assert_ok(w, world_restore(w, before));
    world_snapshot_release(before);
}

void test_restores(world *w, world *(*make)(void), void (*feed)(world *w), int ticks)
{
    for (int i = 0; i < ticks; i++) {
        world *pair[2] = {w, make()};
        uint64_t events[2] = {0};
        test_copy_state(w, pair[1]);
        for (size_t side = 0; side < 2; side++) {
            world_listener_id observer = world_observe(pair[side], "*", digest_event, &events[side]);
            if (feed != NULL) {
                feed(pair[side]);
            }
            if (pair[side] != w) {
                uint64_t of_inputs = events[side];
                step_and_rewind(pair[side], world_hash(w));
                cr_assert_eq(events[side], events[0], "the restored world's events differ at tick %d",
                             (int)world_tick(w));
                events[side] = of_inputs;
            }
            assert_ok(pair[side], world_step(pair[side]));
            world_off(pair[side], observer);
        }
        cr_assert_eq(world_hash(pair[1]), world_hash(w), "the rewound world differs at tick %d", (int)world_tick(w));
        cr_assert_eq(events[1], events[0], "the rewound world's events differ at tick %d", (int)world_tick(w));
        test_finish(pair[1]);
    }
}
