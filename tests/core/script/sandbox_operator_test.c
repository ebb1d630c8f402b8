// The operators that are rewritten before a script is compiled mean what they do in Lua.

#include <lualib.h>

#include "dice.h"
#include "sandbox_support.h"
#include "script/sandbox/private.h"
#include "script/sandbox/token.h"

#define PICK(d, list) (list)[dice_below(d, sizeof(list) / sizeof *(list))]

// In a pattern, @ is an expression, $ begins a statement, and ` is a gap between tokens.
static const char *expansion_of(dice *d, char mark, bool may_grow)
{
    static const char *const operands[] = {"1",   "2.",     "0x1.8", "3e+0",    "'4'",     "[[5]]", "n",    "t.n",
                                           "...", "pair()", "#'..'", "(2 ^ 2)", "same'6'", "t:m()", "#{7}", ".5"};
    static const char *const compounds[] = {"@`..`@",
                                            "@`..`@",
                                            "@`..`@`..`@",
                                            "@`+`@",
                                            "@`*`@",
                                            "@`-`@",
                                            "@`==`@",
                                            "@`~=`@",
                                            "@`<=`@",
                                            "@`|`@",
                                            "@`~`@",
                                            "@`<<`@",
                                            "@`and`@",
                                            "@`or`@",
                                            "-`@",
                                            "~`@",
                                            "not`@",
                                            "(`@`)",
                                            "same(@`,`@)",
                                            "first{@;@}",
                                            "({[@]=1,n=@}).n",
                                            "t[@`and'n']",
                                            "(function(...)`if`@`then`return`@`end`end)(@)"};
    static const char *const statements[] = {"",
                                             ";",
                                             "(note)(@)",
                                             "note(@)",
                                             "do`end",
                                             "local`z`=`@",
                                             "function`t.f()`end",
                                             "do`v`=`@`::l::`end",
                                             "t.v,v`=`@,@",
                                             "repeat`note(@)`until`@`or`1",
                                             "if`@`then`note(0)`end",
                                             "for`i=1,1`do`v=@`end"};
    static const char *const gaps[] = {" ", " ", "\n", " --[[ .. ( ]] ", " -- end .. \r\n"};
    if (mark == '@') {
        return may_grow && dice_below(d, 2) == 0 ? PICK(d, compounds) : PICK(d, operands);
    }
    return mark == '$' ? PICK(d, statements) : PICK(d, gaps);
}

enum { PROGRAM_BYTES = 4000, GROWTH_STEPS = 12 };

static void make_program(dice *d, char program[PROGRAM_BYTES])
{
    snprintf(program, PROGRAM_BYTES, "%s",
             "local notes, n, v = {}, 8 local t = {n = 9, m = function() return 3, 4 end} "
             "local function note(x) notes[#notes + 1] = tostring(x) end local function same(...) return ... end "
             "local function pair() return 1, 2 end local function first(list) return list[1] end "
             "local function body(...) v =`@`..`@`$`note(v) return`@`end "
             "note(select('#', body(7, 8))) return table.concat(notes, '|')");
    int steps = 0;
    for (char *mark = strpbrk(program, "@$`"); mark != NULL; mark = strpbrk(mark, "@$`")) {
        steps += *mark == '@';
        const char *expansion = expansion_of(d, *mark, steps < GROWTH_STEPS);
        char rest[PROGRAM_BYTES];
        snprintf(rest, sizeof rest, "%s", mark + 1);
        int room = PROGRAM_BYTES - (int)(mark - program);
        cr_assert_lt(snprintf(mark, (size_t)room, "%s%s", expansion, rest), room);
    }
}

static void expect_no_join_left_to_lua(const char *program)
{
    world_buffer rewritten = {0};
    rewrite_source(program, &rewritten);
    token next = token_next(world_buffer_text(&rewritten));
    while (next.kind != TOKEN_END && !token_is(next, "..")) {
        next = token_next(next.end);
    }
    cr_expect_eq(next.kind, TOKEN_END, "%s", world_buffer_text(&rewritten));
    world_buffer_free(&rewritten);
}

Test(sandbox_operator, random_expressions_and_statements_give_what_lua_gives)
{
    enum { PROGRAM_COUNT = 1500 };
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    int result_count = 0;
    uint64_t seed = 0;
    EACH_SEED(seed, PROGRAM_COUNT) {
        char program[PROGRAM_BYTES];
        make_program(&(dice){seed}, program);
        lua_settop(L, 0);
        if (luaL_loadstring(L, program) != LUA_OK) {
            continue;
        }
        expect_no_join_left_to_lua(program);
        const char *outcome = outcome_of(program);
        if (lua_pcall(L, 0, 1, 0) == LUA_OK) {
            cr_assert_str_eq(outcome, lua_tostring(L, -1), "%s\ngives %s", program, outcome);
            result_count++;
        } else {
            cr_assert(strncmp(outcome, "m:", 2) == 0 && strstr(outcome, " near ") == NULL, "%s\ngives %s", program,
                      outcome);
        }
    }
    cr_expect_gt(result_count, PROGRAM_COUNT / 4);
    lua_close(L);
}

Test(sandbox_operator, a_join_is_right_at_whatever_depth_the_stack_grows)
{
    for (int depth = 0; depth < 120; depth++) {
        char body[256];
        snprintf(body, sizeof body,
                 "local function f(n) if n > 0 then return (f(n - 1)) end return 'a' .. n .. 'b' .. 1.5 end "
                 "return f(%d)",
                 depth);
        cr_expect_str_eq(outcome_of(body), "a0b1.5");
    }
}

Test(sandbox_operator, a_join_ends_where_its_expression_does)
{
    cr_expect_str_eq(outcome_of("local s = 'a' .. 'b'\n(type)(s) return s"), "ab");
    cr_expect_str_eq(outcome_of("local t = {} t.a='a'..'b't.b=1 ..2 return t.a..t.b"), "ab12");
    expect_within(outcome_of_module("error'a' return 'b' .. 'c' -- to the end"), "m:1: a");
    expect_within(outcome_of_module("local t = {} return function()\n t.x = 'a' .. 'b'\n\n type(t) end"), "m:2:");
}

Test(sandbox_operator, an_operator_names_what_it_was_given)
{
    const char *cases[][2] = {
        {"local list return #list", "m:1: attempt to get length of a nil value (check 'list')"},
        {"local t = {}\nreturn 'a' .. t.name .. type(t) --[[ x .. y ]]",
         "m:2: attempt to concatenate a nil value (check 't.name' or another operand)"},
        {"local a, b, c = 1, 2\nlocal s = a ..\n b -- and\n .. c\nreturn s .. s",
         "m:2: attempt to concatenate a nil value (check 'a' or 'b' or 'c')"},
        {"local t = {} return t .. ''", "m:1: attempt to concatenate a table value (check 't')"},
        {"local a, b = 2 return a^b", "arithmetic on a nil value (check 'a' or 'b')"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_within(outcome_of(cases[i][0]), cases[i][1]);
    }
}
