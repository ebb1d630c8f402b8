// `world.input`. Each function takes a player and an action, or the action alone for the player without a name.

#include "script/api/parts.h"

typedef struct question {
    world *w;
    const char *player, *action;
} question;

static question check_question(lua_State *L)
{
    question asked = {api_world(L)};
    bool names_player = lua_gettop(L) > 1;
    asked.player = names_player ? api_check_text(L, 1) : "";
    asked.action = api_check_text(L, names_player ? 2 : 1);
    return asked;
}

static int answer(lua_State *L, bool (*read)(world *w, const char *player, const char *action))
{
    question asked = check_question(L);
    lua_pushboolean(L, read(asked.w, asked.player, asked.action));
    return 1;
}

static int down(lua_State *L)
{
    return answer(L, world_input_down);
}

static int pressed(lua_State *L)
{
    return answer(L, world_input_pressed);
}

static int released(lua_State *L)
{
    return answer(L, world_input_released);
}

static int axis(lua_State *L)
{
    question asked = check_question(L);
    lua_pushnumber(L, world_input_axis(asked.w, asked.player, asked.action));
    return 1;
}

static int vector(lua_State *L)
{
    question asked = check_question(L);
    api_push_vec3(L, world_input_vector(asked.w, asked.player, asked.action));
    return 1;
}

const luaL_Reg api_input_functions[] = {
    {"down", down}, {"pressed", pressed}, {"released", released}, {"axis", axis}, {"vector", vector}, {0},
};
