// Says where a script is, and what went wrong there.

#include "base/text.h"
#include "script/sandbox/private.h"

enum { MAX_TRACEBACK_FRAMES = 16, MAX_MESSAGE_BYTES = 1000 };

// Finds the next frame of a script, from `*level` outwards.
static bool next_frame(lua_State *L, int *level, lua_Debug *frame)
{
    while (lua_getstack(L, (*level)++, frame)) {
        lua_getinfo(L, "Sln", frame);
        if (frame->currentline > 0) {
            return true;
        }
    }
    return false;
}

static const char *path_of(const lua_Debug *frame)
{
    return frame->source + 1;
}

bool sandbox_trace(lua_State *L, int *level, const char **path, int *line)
{
    lua_Debug frame;
    int from = *level;
    if (!next_frame(L, level, &frame) || (from > 0 && *level > from + 1)) {
        return false;
    }
    *path = path_of(&frame);
    *line = frame.currentline;
    return true;
}

bool sandbox_where(lua_State *L, const char **path, int *line)
{
    int level = 0;
    return sandbox_trace(L, &level, path, line);
}

// Lua puts a place on some messages and not on others, and cuts long paths short. Returns the rest of the message.
static const char *write_place(sandbox *self, const char *message)
{
    lua_Debug frame;
    for (int level = 0; level < MAX_TRACEBACK_FRAMES && next_frame(self->L, &level, &frame);) {
        size_t size = strlen(frame.short_src);
        if (strncmp(message, frame.short_src, size) == 0 && message[size] == ':') {
            world_buffer_print(&self->message, "%s", path_of(&frame));
            return message + size;
        }
    }
    const char *path = NULL;
    int line = 0;
    if (sandbox_where(self->L, &path, &line)) {
        world_buffer_print(&self->message, "%s:%d: ", path, line);
    }
    return message;
}

static void write_traceback(lua_State *L, world_buffer *out)
{
    lua_Debug frame;
    for (int level = 0, count = 0; next_frame(L, &level, &frame); count++) {
        if (count == MAX_TRACEBACK_FRAMES) {
            world_buffer_print(out, "\n...");
            break;
        }
        world_buffer_print(out, "%s%s:%d: ", count > 0 ? "\n" : "", path_of(&frame), frame.currentline);
        if (frame.name != NULL) {
            world_buffer_print(out, "in function '%.60s'", frame.name);
        } else if (frame.linedefined == 0) {
            world_buffer_print(out, "at the top level");
        } else {
            world_buffer_print(out, "in the function at line %d", frame.linedefined);
        }
    }
}

static const char *mended(world_buffer *buffer)
{
    const char *text = world_buffer_text(buffer);
    if (buffer->size > 0) {
        text_mend((char *)buffer->bytes);
    }
    return text;
}

static void describe(sandbox *self, const char *message, bool has_place)
{
    self->message.size = self->traceback.size = 0;
    const char *rest = has_place ? message : write_place(self, message);
    self->has_place = has_place || self->message.size > 0;
    world_buffer_print(&self->message, "%.*s", MAX_MESSAGE_BYTES, rest);
    if (strstr(rest, "' on bad self (") != NULL && strstr(rest, ", got table)") != NULL) {
        world_buffer_print(&self->message, "; call it with a dot, not a colon");
    }
    write_traceback(self->L, &self->traceback);
    self->fault = (sandbox_fault){mended(&self->message), mended(&self->traceback)};
}

void fault_describe(sandbox *self, const char *message)
{
    describe(self, message, false);
}

int fault_raise_placed(lua_State *L)
{
    sandbox_of(L)->is_raising_placed = true;
    return lua_error(L);
}

int fault_raise_operand(lua_State *L, const char *action, int index, const char *symbol)
{
    world_buffer *names = &sandbox_of(L)->scratch;
    names->size = 0;
    const char *type = luaL_typename(L, index);
    lua_Debug caller;
    if (lua_getstack(L, 1, &caller) && lua_getinfo(L, "Sl", &caller) && caller.currentline > 0) {
        lua_rawgetp(L, LUA_REGISTRYINDEX, &sandbox_key.sources);
        lua_getfield(L, -1, path_of(&caller));
        const char *source = text_or_empty(lua_touserdata(L, -1));
        sandbox_charge(L, strlen(source) / SANDBOX_BYTES_PER_INSTRUCTION);
        operands_name(source, caller.currentline, symbol, names);
    }
    return luaL_error(L, names->size > 0 ? "attempt to %s a %s value (check %s)" : "attempt to %s a %s value", action,
                      type, world_buffer_text(names));
}

// Runs no script, not even a __tostring: instructions are not counted while an error from the count is handled.
int fault_record(lua_State *L)
{
    sandbox *self = sandbox_of(L);
    library_settle_nan(L, 1);
    const char *message =
        lua_isstring(L, 1) ? lua_tostring(L, 1) : lua_pushfstring(L, "an error with a %s value", luaL_typename(L, 1));
    describe(self, message, self->is_raising_placed);
    self->is_raising_placed = false;
    return 1;
}
