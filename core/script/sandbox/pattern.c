// A pattern has no alternatives and repeats only single characters, so a match being tried is just how much each item
// has taken, and backtracking is asking the items, last first, for another amount.

#include "script/sandbox/pattern.h"

#include <ctype.h>
#include <string.h>

static const char *skip_class(lua_State *L, const char *at)
{
    if (*at == '%' && at[1] == '\0') {
        luaL_error(L, "malformed pattern (ends with '%%')");
    }
    if (*at != '[') {
        return at + (*at == '%' ? 2 : 1);
    }
    const char *first = at + (at[1] == '^' ? 2 : 1);
    for (at = first; at == first || *at != ']'; at += *at == '%' && at[1] != '\0' ? 2 : 1) {
        if (*at == '\0') {
            luaL_error(L, "malformed pattern (missing ']')");
        }
    }
    return at + 1;
}

static const char *read_bracket(pattern *self, pattern_item *item, const char *at)
{
    if (*at == '(') {
        if (self->capture_count == PATTERN_MAX_CAPTURES) {
            luaL_error(self->L, "too many captures");
        }
        *item = (pattern_item){PATTERN_OPEN, .capture = self->capture_count++};
        self->captures[item->capture] = (pattern_span){.is_position = at[1] == ')', .is_open = true};
        return at + 1;
    }
    for (int capture = self->capture_count - 1; capture >= 0; capture--) {
        if (self->captures[capture].is_open) {
            self->captures[capture].is_open = false;
            *item = (pattern_item){PATTERN_CLOSE, .capture = capture};
            return at + 1;
        }
    }
    luaL_error(self->L, "invalid pattern capture");
    return at + 1;
}

static const char *read_item(pattern *self, pattern_item *item, const char *at)
{
    int escaped = *at == '%' ? at[1] : 0;
    if (*at == '(' || *at == ')') {
        return read_bracket(self, item, at);
    }
    if (*at == '$' && at[1] == '\0') {
        *item = (pattern_item){PATTERN_END};
        return at + 1;
    }
    if (escaped == 'b') {
        if (at[2] == '\0' || at[3] == '\0') {
            luaL_error(self->L, "malformed pattern (missing arguments to '%%b')");
        }
        *item = (pattern_item){PATTERN_BALANCED, at + 2};
        return at + 4;
    }
    if (escaped == 'f') {
        if (at[2] != '[') {
            luaL_error(self->L, "missing '[' after '%%f' in pattern");
        }
        *item = (pattern_item){PATTERN_FRONTIER, at + 2, skip_class(self->L, at + 2)};
        return item->text_end;
    }
    if (escaped >= '0' && escaped <= '9') {
        *item = (pattern_item){PATTERN_REFERENCE, .capture = escaped - '1'};
        if (item->capture < 0 || item->capture >= self->capture_count || self->captures[item->capture].is_open) {
            luaL_error(self->L, "invalid capture index %%%c in pattern", escaped);
        }
        return at + 2;
    }
    *item = (pattern_item){PATTERN_CLASS, at, skip_class(self->L, at)};
    at = item->text_end;
    if (*at != '\0' && strchr("*+-?", *at) != NULL) {
        item->repeat = *at++;
    }
    return at;
}

void pattern_begin(pattern *self, lua_State *L, int subject, int text, bool may_anchor)
{
    const char *at = lua_tostring(L, text);
    sandbox_charge(L, 8 + strlen(at));
    self->L = L;
    self->subject = lua_tolstring(L, subject, &self->size);
    self->is_anchored = may_anchor && *at == '^';
    self->item_count = self->capture_count = 0;
    for (at += self->is_anchored; *at != '\0'; at = read_item(self, &self->items[self->item_count++], at)) {
        if (self->item_count == PATTERN_MAX_ITEMS) {
            luaL_error(L, "a pattern can have at most %d items", PATTERN_MAX_ITEMS);
        }
    }
    for (int i = 0; i < self->capture_count; i++) {
        if (self->captures[i].is_open) {
            luaL_error(L, "unfinished capture");
        }
    }
}

// Scripts run in the C locale.
static bool is_in_escape(uint8_t letter, uint8_t c)
{
    static const char letters[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *found = strchr(letters, tolower(letter));
    return found == NULL ? letter == c : (tests[found - letters](c) != 0) == (islower(letter) != 0);
}

static bool is_in_set(const uint8_t *at, const uint8_t *end, uint8_t c)
{
    while (at < end) {
        bool is_escape = at[0] == '%';
        bool is_range = !is_escape && at + 2 < end && at[1] == '-';
        if (is_escape ? is_in_escape(at[1], c) : c >= at[0] && c <= at[is_range ? 2 : 0]) {
            return true;
        }
        at += 1 + is_escape + 2 * is_range;
    }
    return false;
}

static bool is_in_class(const pattern *self, const pattern_item *item, char character)
{
    const uint8_t *text = (const uint8_t *)item->text;
    uint8_t c = (uint8_t)character;
    sandbox_charge(self->L, 1 + (size_t)(item->text_end - item->text) / 4);
    if (text[0] == '[') {
        bool is_negated = text[1] == '^';
        return is_in_set(text + 1 + is_negated, (const uint8_t *)item->text_end - 1, c) != is_negated;
    }
    return text[0] == '%' ? is_in_escape(text[1], c) : text[0] == '.' || text[0] == c;
}

static bool take_one_more(const pattern *self, pattern_item *item)
{
    size_t at = item->start + item->taken;
    bool is_taken = at < self->size && is_in_class(self, item, self->subject[at]);
    item->taken += is_taken;
    return is_taken;
}

static bool take_class(const pattern *self, pattern_item *item)
{
    size_t most = item->repeat == '-' ? 0 : item->repeat == '*' || item->repeat == '+' ? SIZE_MAX : 1;
    while (item->taken < most && take_one_more(self, item)) {
    }
    return item->taken > 0 || (item->repeat != 0 && item->repeat != '+');
}

static bool take_balanced(const pattern *self, pattern_item *item)
{
    const char *rest = self->subject + item->start;
    size_t depth = *rest == item->text[0];
    if (depth == 0) {
        return false;
    }
    for (item->taken = 1; depth > 0 && item->start + item->taken < self->size; item->taken++) {
        char c = rest[item->taken];
        depth = c == item->text[1] ? depth - 1 : depth + (c == item->text[0]);
    }
    sandbox_charge(self->L, item->taken / 2);
    return depth == 0;
}

static bool take_reference(const pattern *self, pattern_item *item)
{
    const pattern_span *capture = &self->captures[item->capture];
    item->taken = capture->end - capture->start;
    sandbox_charge(self->L, item->taken / SANDBOX_BYTES_PER_INSTRUCTION);
    return !capture->is_position && item->taken <= self->size - item->start &&
           memcmp(self->subject + capture->start, self->subject + item->start, item->taken) == 0;
}

static bool take_first(pattern *self, pattern_item *item, size_t at)
{
    item->start = at;
    item->taken = 0;
    switch (item->kind) {
    case PATTERN_CLASS:
        return take_class(self, item);
    case PATTERN_OPEN:
        self->captures[item->capture].start = at;
        return true;
    case PATTERN_CLOSE:
        self->captures[item->capture].end = at;
        return true;
    case PATTERN_BALANCED:
        return take_balanced(self, item);
    case PATTERN_FRONTIER:
        return !is_in_class(self, item, *(at > 0 ? &self->subject[at - 1] : "")) &&
               is_in_class(self, item, self->subject[at]);
    case PATTERN_REFERENCE:
        return take_reference(self, item);
    default:
        return at == self->size;
    }
}

static bool take_another(const pattern *self, pattern_item *item)
{
    if (item->repeat == '-') {
        return take_one_more(self, item);
    }
    bool can_give_back = item->repeat != 0 && item->taken > (item->repeat == '+' ? 1U : 0U);
    item->taken -= can_give_back;
    return can_give_back;
}

static bool match_at(pattern *self, size_t start)
{
    size_t at = start;
    for (int i = 0; i < self->item_count; i++) {
        sandbox_charge(self->L, 1);
        for (bool has = take_first(self, &self->items[i], at); !has; has = take_another(self, &self->items[i])) {
            if (--i < 0) {
                return false;
            }
        }
        at = self->items[i].start + self->items[i].taken;
    }
    self->whole = (pattern_span){start, at};
    return true;
}

bool pattern_search(pattern *self, size_t start, size_t previous_end)
{
    for (; start <= self->size; start++) {
        if (match_at(self, start) && self->whole.end != previous_end) {
            return true;
        }
        if (self->is_anchored) {
            break;
        }
    }
    return false;
}
