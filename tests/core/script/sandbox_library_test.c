// The language and its library, beside Lua's own wherever that is exact.

#include <locale.h>
#include <lualib.h>
#include <stdlib.h>

#include "sandbox_support.h"

static void expect_as_in_lua(const char *body)
{
    char source[4096];
    snprintf(source, sizeof source,
             "local function all(...) local t = table.pack(...) for i = 1, t.n do t[i] = tostring(t[i]) end "
             "return table.concat(t, '|') end return all((function(...) %s end)(7, 8))",
             body);
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    bool fails = luaL_dostring(L, source);
    cr_assert_not(fails, "%s", lua_tostring(L, -1));
    const char *outcome = outcome_of(source);
    cr_expect_str_eq(outcome, lua_tostring(L, -1), "%s gives %s, not %s", body, outcome, lua_tostring(L, -1));
    lua_close(L);
}

Test(sandbox_library, results_are_those_of_lua)
{
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): some take two lines
    const char *bodies[] = {
        "return 2^3^2, -2^2, 2^-1",
        "return 2^#'abc', -#'ab', #{1, 2} + 1, #'a' .. #'bc', not #'', '2'^'3', 1 .. 2 .. 3, 1 + 2 .. 3 * 4",
        "return '#^..', \"\\\"#\", [==[ ]] # ... ]==] --[[ # ' ]] , 3. .. .5, 'a' .. 'b' == 'ab'",
        "local a = ... -- it's\n(type)(a) return a, select('#', ...), (...), #{...}, ...",
        "return -7 % 3, 7 % -3, -7 // 2, 5.5 % -2, 1 / 0, 2^53, 1e100, 0.1, -0.0, '10' + 1, 'a' < 'B'",
        "return tonumber('0x10'), tonumber(' 1e1 '), tonumber('z', 36), tonumber('x'), type(nil)",
        "local t = {1, 2, 3} table.insert(t, 4) table.insert(t, 1, 0) return table.remove(t, 2), table.remove(t), "
        "table.remove({}), table.concat(t, ',', 2), table.unpack(t)",
        "return table.concat(table.move({1, 2, 3}, 1, 3, 2)), table.concat(table.move({1, 2, 3}, 2, 3, 1))",
        "local t = {} for i = 1, 100 do t[i] = i * 37 % 101 end table.sort(t) return table.unpack(t)",
        "return ('%5.2f %-3d %s %q %x %%'):format(1.5, 2, true, 'a\\n', 255), ('ab'):rep(3, '-'), ('abc'):sub(-2), "
        "('aB'):upper(), ('abc'):byte(1, -1)",
        "return utf8.char(228, 8364), utf8.len('\\u{e4}x'), utf8.codepoint('\\u{20ac}'), utf8.offset('\\u{e4}x', 2)",
        "return math.floor(-1.5), math.max(1, 2.5), math.log(8, 2), math.log(1000, 10), math.sin(1), math.atan(1, -1)",
        "return ('a b'):gsub('%w', {a = 1}), ('abc'):gsub('%w', function(c) return c == 'b' and 'X' end, 2)",
        "return ('a.b'):find('.', 1, true), ('ab'):find('b', -1), ('ab'):find('', 4), ('ab'):find('', 3)",
        "local C = {} C.__index = C function C.__add(a, b) return a.x + b.x end function C:get() return self.x end "
        "local a = setmetatable({x = 2}, C) return a:get(), a + a, getmetatable(a) == C, next({}), next({5})",
    };
    // NOLINTEND(bugprone-suspicious-missing-comma)
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        expect_as_in_lua(bodies[i]);
    }
}

Test(sandbox_library, seeded_patterns_match_as_in_lua)
{
    const char *items[] = {"a",    "b*",     ".-",    "%d+",   "%A?",     "[a-c]+", "[^%s(]*", "(%w+)", "()", "(.-)",
                           "%b()", "%f[%w]", "(a)%1", "[]a-]", "(b(.?))", "%(",     " ",       ".*",    "%s-"};
    const char *subjects[] = {"", "aab 12 (a(b)c) ba", "((a) -]bb9", "abcabc"};
    uint32_t seed = 1;
    for (int i = 0; i < 300; i++) {
        const char *picked[3];
        for (int j = 0; j < 3; j++) {
            seed = seed * 1664525 + 1013904223;
            picked[j] = items[(seed >> 16) % (sizeof items / sizeof *items)];
        }
        char body[512];
        snprintf(body, sizeof body,
                 "local s, p, t = '%s', '%s%s%s%s%s', {} for a in s:gmatch(p) do t[#t + 1] = a end "
                 "return table.concat(t, ','), all(s:find(p)), all(s:match(p, 2)), s:gsub(p, '<%%0%%1%%%%>')",
                 subjects[i % 4], i % 7 == 0 ? "^" : "", picked[0], picked[1], i % 3 == 0 ? "" : picked[2],
                 i % 5 == 0 ? "$" : "");
        expect_as_in_lua(body);
    }
}

Test(sandbox_library, malformed_patterns_are_refused)
{
    expect_within(outcome_of("('a'):find('[a')"), "missing ']'");
    expect_within(outcome_of("('a'):find('a%')"), "ends with '%'");
    expect_within(outcome_of("('a'):find('(a')"), "unfinished capture");
    expect_within(outcome_of("('a'):find('%1')"), "invalid capture index");
    expect_within(outcome_of("('a'):gsub('a', '%')"), "invalid use of '%'");
}

Test(sandbox_library, pairs_goes_by_kind_and_then_by_value)
{
    cr_expect_str_eq(outcome_of("local s = '' for k in pairs({b = 1, [true] = 1, a = 1, B = 1, [2] = 1, [false] = 1, "
                                "[-1.5] = 1, [10] = 1}) do s = s .. tostring(k) .. ' ' end return s"),
                     "-1.5 2 10 B a b false true ");
    cr_expect_str_eq(outcome_of("local t, s = {a = 1, b = 2, c = 3}, '' for k in pairs(t) do t.b = nil s = s .. k end "
                                "for k in next, t do t[k] = nil s = s .. k end return s"),
                     "acac");
}

Test(sandbox_library, length_depends_on_contents_alone)
{
    cr_expect_str_eq(outcome_of("local t = {} t[1] = 1 t[3] = 3 return #t .. #{1, nil, 3}"), "11");
}

Test(sandbox_library, sort_keeps_ties_in_order)
{
    cr_expect_str_eq(outcome_of("local t = {'b1', 'a1', 'b2', 'a2', 'b3', 'a3', 'a4'} "
                                "table.sort(t, function(x, y) return x:byte() < y:byte() end) return table.concat(t)"),
                     "a1a2a3a4b1b2b3");
}

Test(sandbox_library, a_nan_never_shows_its_sign)
{
    cr_expect_str_eq(outcome_of("local s = '' for _, n in ipairs({0 / 0, -(0 / 0)}) do s = s .. n .. tostring(n) .. "
                                "('%f'):format(n) .. table.concat({n}) .. string.len(n) end return s"),
                     "nannannannan3nannannannan3");
    cr_expect_str_eq(outcome_of("local step = utf8.codes('') "
                                "return utf8.char(select(2, step(0 / 0, 0)), select(2, step(-(0 / 0), 0)))"),
                     "nn");
    cr_expect_not_null(strstr(outcome_of("return require(0 / 0)"), "string expected"));
}

Test(sandbox_library, a_frozen_class_makes_instances)
{
    cr_expect_str_eq(
        outcome_of_module("local Base = {} Base.__index = Base function Base:twice() return 2 * self.x end "
                          "local C = setmetatable({}, Base) C.__index = C "
                          "local kept = setmetatable({x = 1}, C) "
                          "return function() return setmetatable({x = 4}, C):twice() + kept:twice() end"),
        "10");
}

static int give_is_c_locale(lua_State *L)
{
    lua_pushboolean(L, uselocale((locale_t)0) != LC_GLOBAL_LOCALE && MB_CUR_MAX == 1);
    return 1;
}

Test(sandbox_library, a_call_sets_aside_the_locale_of_its_host)
{
    sandbox *box = sandbox_of_listed((const char *[]){NULL});
    cr_assert_not_null(setlocale(LC_ALL, "C.UTF-8"));
    sandbox_begin_tick(box);
    lua_pushcfunction(sandbox_state(box), give_is_c_locale);
    cr_assert_null(sandbox_call(box, 0, 1));
    cr_expect(lua_toboolean(sandbox_state(box), -1));
    cr_expect_eq(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
    sandbox_destroy(box);
}
