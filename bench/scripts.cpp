// What a hook in Lua costs beside the least that any engine could spend on a call, and that it makes no garbage.

#include <lua.hpp>
#include <world/level_file.h>

#include "harness.hpp"

extern "C" lua_State *script_lua_state(const world *w);

namespace
{

constexpr size_t count = 10'000;

constexpr std::string_view level =
    R"({"scripts": {"lift": {"source": "return { params = { height = 2.5 }, )"
    R"(update = function(self) self.entity:set_position(0, self.params.height, 0) end }"}}})";

bench::world_pointer make_scripted()
{
    bench::world_pointer made = bench::make_world();
    world *w = made.get();
    bench::require(world_load_level_text(w, level.data(), level.size(), nullptr), "the level loaded");
    for (size_t i = 0; i < count; i++) {
        bench::require(world_attach(w, world_spawn(w, nullptr), "lift", {}).id != 0, "the script was attached");
    }
    world_step(w);
    return made;
}

// Leaves the function at 1, and its table at 2.
lua_State *make_bare()
{
    lua_State *L = luaL_newstate();
    const char *source = "return function(t) t.x = 0 t.y = t.height t.z = 0 end, { x = 1, y = 1, z = 1, height = 2.5 }";
    bench::require(luaL_loadstring(L, source) == LUA_OK && lua_pcall(L, 0, 2, 0) == LUA_OK, "the peer loaded");
    return L;
}

// The same hook in plain Lua, under a count hook, with a method in C that only stores its arguments.
lua_State *make_least_binding()
{
    static volatile lua_Number stored;
    lua_State *L = luaL_newstate();
    const char *source = "return function(self) self.entity:set_position(0, self.params.height, 0) end, "
                         "{ entity = { set_position = ... }, params = { height = 2.5 } }";
    bench::require(luaL_loadstring(L, source) == LUA_OK, "the binding loaded");
    lua_pushcfunction(L, [](lua_State *state) {
        stored = luaL_checknumber(state, 2) + luaL_checknumber(state, 3) + luaL_checknumber(state, 4);
        return static_cast<int>(stored < 0);
    });
    lua_call(L, 1, 2);
    lua_sethook(
        L, [](lua_State *, lua_Debug *) {}, LUA_MASKCOUNT, 1'000'000);
    return L;
}

void call_bare(lua_State *L)
{
    for (size_t i = 1; i <= count; i++) {
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
        lua_pushnumber(L, 1.0 / 60);
        if (lua_pcall(L, 2, 0, 0) != LUA_OK) {
            bench::require(false, "the peer ran");
        }
    }
}

double measure_garbage(world *w)
{
    lua_State *L = script_lua_state(w);
    auto bytes = [L] { return lua_gc(L, LUA_GCCOUNT) * 1024.0 + lua_gc(L, LUA_GCCOUNTB); };
    lua_gc(L, LUA_GCSTOP);
    double before = bytes();
    for (int tick = 0; tick < 10; tick++) {
        world_step(w);
    }
    return bytes() - before;
}

void run()
{
    bench::world_pointer made = make_scripted();
    world *w = made.get();
    lua_State *L = make_bare();
    bench::compare("scripts: 10,000 set a position", {"worldd", [&] { world_step(w); }},
                   {"lua_pcall", [&] { call_bare(L); }}, 3, 101, 3);
    lua_State *least = make_least_binding();
    bench::compare("scripts: the same, beside the least binding", {"worldd", [&] { world_step(w); }},
                   {"counted Lua", [&] { call_bare(least); }}, bench::no_target, 101, 3);
    lua_close(least);
    bench::report("scripts: garbage in 10 such ticks", measure_garbage(w), "bytes", 0.5);
    world_entity first = world_next_entity(w, 0);
    bench::require(world_is_enabled(w, world_get_behaviour(w, first, "lift")) &&
                       world_get_vec3(w, first, world_find_property(w, "transform.position")).y == 2.5F,
                   "the script ran");
    lua_close(L);
}

const bench::suite registered("scripts", run);

} // namespace
