// Frozen columns share, borrow and reuse pages. Whatever the order of events, each must equal a plain copy.

#include "store/frozen.h"

#include <criterion/criterion.h>

#include "tests/dice.h"

enum { PAGES = 3 * GROUP_PAGES, COPIES = 6, ROUNDS = 3000 };

// Only one element of a page is ever written.
typedef struct model {
    uint32_t numbers[PAGES];
} model;

typedef struct copy {
    frozen_column *frozen;
    model expected;
} copy;

static bool page_holds(const void *elements, size_t page, const model *expected)
{
    uint32_t wanted[PAGE_SLOTS] = {0};
    wanted[page % PAGE_SLOTS] = expected->numbers[page];
    return memcmp(elements, wanted, sizeof wanted) == 0;
}

static void assert_intact(const copy *each)
{
    bool intact = true;
    for (size_t page = 0; page < PAGES; page++) {
        const void *elements = frozen_page_at(each->frozen, page);
        intact &= each->expected.numbers[page] == 0 ? elements == NULL
                                                    : elements != NULL && page_holds(elements, page, &each->expected);
    }
    cr_assert(intact);
}

static void write_page(column *values, model *live, size_t page, uint32_t number)
{
    live->numbers[page] = number;
    column_write(values, page * PAGE_SLOTS + page % PAGE_SLOTS, &number);
}

// Mostly a few pages, so that groups borrow; sometimes a long run, so that they stop, or become empty.
static void write_some(dice *d, column *values, model *live)
{
    bool is_run = dice_below(d, 8) == 0;
    bool clears = dice_below(d, 6) == 0;
    size_t first = dice_below(d, PAGES);
    for (size_t i = dice_below(d, is_run ? PAGES : 8); i > 0; i--) {
        write_page(values, live, is_run ? (first + i) % PAGES : dice_below(d, PAGES), clears ? 0 : dice_below(d, 999));
    }
}

static void thaw(column *values, model *live, const copy *from)
{
    frozen_thaw(values, from->frozen);
    values->frozen_stamp = (*values->clock)++;
    *live = from->expected;
    bool same = true;
    for (size_t page = 0; page < PAGES; page++) {
        same &= page_holds(column_page(values, page), page, live);
    }
    cr_assert(same);
}

Test(frozen, columns_equal_plain_copies_through_any_history_and_outlive_their_column)
{
    dice d = {1};
    uint64_t clock = 1;
    column values;
    column_init(&values, "numbers", WORLD_U32, &clock);
    model live = {{0}};
    copy copies[COPIES] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        write_some(&d, &values, &live);
        copy *chosen = &copies[dice_below(&d, COPIES)];
        assert_intact(chosen);
        if (dice_below(&d, 5) == 0) {
            thaw(&values, &live, chosen);
        } else {
            frozen_update(&values, clock++);
            frozen_release(chosen->frozen);
            *chosen = (copy){frozen_retain(values.frozen), live};
        }
    }
    frozen_release(values.frozen);
    column_free(&values);
    for (size_t i = 0; i < COPIES; i++) {
        assert_intact(&copies[i]);
        frozen_release(copies[i].frozen);
    }
}
