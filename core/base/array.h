// The growable array. A zeroed one is empty. The macros take its address, and may evaluate that more than once.

#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): types, declared names and arrays of pointers

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

#define array_reserve(array, needed)                                                                                   \
    ((needed) > (array)->capacity                                                                                      \
         ? (void)((array)->items = array_grow((array)->items, &(array)->capacity, needed, sizeof *(array)->items))     \
         : (void)0)

#define array_push(array, ...)                                                                                         \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count++] = __VA_ARGS__)

#define array_pop(array) ((array)->items[--(array)->count])

// Lengthens the array to at least `needed` items; the new ones are zeroed.
#define array_extend(array, needed)                                                                                    \
    (array_reserve(array, needed), array_zero_tail((array)->items, &(array)->count, needed, sizeof *(array)->items))

// These two keep the order of the other items.
#define array_insert(array, index, ...)                                                                                \
    (array_reserve(array, (array)->count + 1),                                                                         \
     array_open_gap((array)->items, &(array)->count, index, sizeof *(array)->items),                                   \
     (array)->items[index] = __VA_ARGS__)

#define array_remove(array, index) array_close_gap((array)->items, &(array)->count, index, sizeof *(array)->items)

// The comparison must be a total order, or the result would depend on the C library.
#define array_sort(array, compare)                                                                                     \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) : (void)0)

#define array_free(array) (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

// Points `item` at each in turn. The array must not grow meanwhile.
#define ARRAY_EACH(array, item)                                                                                        \
    for (__typeof__(*(array)->items) *item = (array)->items; item != NULL && item < (array)->items + (array)->count;   \
         item++)

// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
void array_zero_tail(void *items, size_t *count, size_t needed, size_t item_size);
void array_open_gap(void *items, size_t *count, size_t index, size_t item_size);
void array_close_gap(void *items, size_t *count, size_t index, size_t item_size);

#endif
