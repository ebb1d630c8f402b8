// UTF-8, and guessing names.

#include "base/text.h"

#include <criterion/criterion.h>

static size_t valid_prefix(const char *text)
{
    return text_valid_prefix(text, strlen(text));
}

// The samples lie on either side of each edge in RFC 3629's table.
Test(text, utf8_is_what_the_standard_allows)
{
    const char *good[] = {"\x7f",         "\xc2\x80",     "\xdf\xbf",         "\xe0\xa0\x80",    "\xed\x9f\xbf",
                          "\xee\x80\x80", "\xef\xbf\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"};
    const char *bad[] = {"\x80",         "\xc1\xbf",         "\xc2\x7f",         "\xe0\x9f\xbf",     "\xed\xa0\x80",
                         "\xed\xbf\xbf", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf5\x80\x80\x80", "\xff"};
    for (size_t i = 0; i < WORLD_COUNT(good); i++) {
        cr_assert_eq(valid_prefix(good[i]), strlen(good[i]), "good %zu", i);
        cr_assert_eq(text_valid_prefix(good[i], strlen(good[i]) - 1), 0, "cut %zu", i);
    }
    for (size_t i = 0; i < WORLD_COUNT(bad); i++) {
        cr_assert_eq(valid_prefix(bad[i]), 0, "bad %zu", i);
    }
    cr_assert_eq(text_valid_prefix("ab\0c", 4), 2);
}

Test(text, mending_replaces_only_the_broken_bytes)
{
    char text[] = "é\xff€\xe2\x82";
    text_mend(text);
    cr_assert_str_eq(text, "é?€??");
}

static const char *guess_for(const char *wanted)
{
    const char *names[] = {"collider", "position", "rotation", "setParent", "set", "x"};
    text_guess guess = {.wanted = wanted};
    for (size_t i = 0; i < WORLD_COUNT(names); i++) {
        text_guess_offer(&guess, names[i]);
    }
    return text_or_empty(guess.nearest);
}

Test(text, a_guess_sees_through_slips_case_and_abbreviations)
{
    cr_assert_str_eq(guess_for("colider"), "collider");
    cr_assert_str_eq(guess_for("ste"), "set");
    cr_assert_str_eq(guess_for("SET_PARENT"), "setParent");
    cr_assert_str_eq(guess_for("pos"), "position");
    cr_assert_str_eq(guess_for("rosation"), "rotation");
}

Test(text, nothing_is_guessed_for_a_name_like_no_other)
{
    char long_name[1000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    cr_assert_str_eq(guess_for("banana"), "");
    cr_assert_str_eq(guess_for("y"), "");
    cr_assert_str_eq(guess_for(""), "");
    cr_assert_str_eq(guess_for(long_name), "");
}

Test(text, a_suggestion_ends_the_message_only_if_there_is_one)
{
    world_error error = {.message = "unknown field"};
    cr_assert_not(text_guess_suggest(&(text_guess){0}, &error));
    cr_assert_not(text_guess_suggest(&(text_guess){.nearest = "collider"}, &error));
    cr_assert_str_eq(error.message, "unknown field; did you mean \"collider\"?");
}
