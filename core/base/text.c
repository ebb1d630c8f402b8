#include "base/text.h"

#include <stdio.h>

#include "base/bytes.h"

enum { LONGEST_GUESS = 63 };

// The length of the character at `at`, or 0 if it is NUL, cut short, overlong, a surrogate or past U+10FFFF.
static size_t character_size(const uint8_t *at, size_t left)
{
    if (at[0] < 0x80) {
        return at[0] != 0;
    }
    size_t size = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (at[0] < 0xc2 || at[0] > 0xf4 || size > left) {
        return 0;
    }
    uint32_t code = at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[size] && code <= 0x10ffff && !surrogate ? size : 0;
}

size_t text_valid_prefix(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t valid = size > 0 ? (size_t)(bytes_skip_ascii(bytes, bytes + size) - bytes) : 0;
    while (valid < size) {
        size_t step = character_size(bytes + valid, size - valid);
        if (step == 0) {
            break;
        }
        valid += step;
    }
    return valid;
}

void text_mend(char *text)
{
    size_t size = strlen(text);
    for (size_t at = text_valid_prefix(text, size); at < size; at += text_valid_prefix(text + at, size - at)) {
        text[at] = '?';
    }
}

static bool same_letter(char a, char b)
{
    bool letter = (a | 0x20) >= 'a' && (a | 0x20) <= 'z';
    return a == b || (letter && (a | 0x20) == (b | 0x20));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    uint8_t cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least(best, (size_t)cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
                best = least(best, (size_t)cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

void text_guess_offer(text_guess *guess, const char *candidate)
{
    size_t wanted_size = strlen(guess->wanted);
    size_t size = strlen(candidate);
    if (wanted_size > LONGEST_GUESS || size > LONGEST_GUESS) {
        return;
    }
    size_t distance = edit_distance(guess->wanted, wanted_size, candidate, size);
    bool abbreviated = wanted_size >= 3 && strncmp(guess->wanted, candidate, wanted_size) == 0;
    bool close = abbreviated || (distance <= (wanted_size + 2) / 3 && distance < size);
    if (close && (guess->nearest == NULL || distance < guess->distance ||
                  (distance == guess->distance && strcmp(candidate, guess->nearest) < 0))) {
        guess->nearest = candidate;
        guess->distance = distance;
    }
}

bool text_guess_suggest(const text_guess *guess, world_error *error)
{
    if (guess->nearest != NULL && error != NULL) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "; did you mean \"%s\"?", guess->nearest);
        text_mend(error->message);
    }
    return false;
}

size_t text_drop_carriage_returns(char *text)
{
    size_t size = 0;
    for (const char *at = text; *at != '\0'; at++) {
        while (*at == '\n' && size > 0 && text[size - 1] == '\r') {
            size--;
        }
        text[size++] = *at;
    }
    text[size] = '\0';
    return size;
}
