// Allocation and invariants.
//
// Every size that a user controls has a limit, checked where it enters. Past that, running out of memory aborts:
// a world that went on without a change it was told to make would no longer match its recording.

#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64 };

_Noreturn void memory_panic(const char *file, int line, const char *what);

// For what must be true whatever the input. Checked in every build.
#define INVARIANT(condition)                                                                                           \
    (__builtin_expect(!(condition), 0) ? memory_panic(__FILE__, __LINE__, #condition) : (void)0)

// None of these returns NULL. All are released with free().
__attribute__((returns_nonnull)) void *memory_allocate(size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t size);
__attribute__((returns_nonnull)) void *memory_cache_aligned(size_t size);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);

// Starts to fetch bytes that are needed soon. Any address will do, NULL too. gcc drops a call that does nothing else,
// so a function that only calls this must be forced inline too.
__attribute__((always_inline)) static inline void memory_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES) {
        __builtin_prefetch((const void *)((uintptr_t)start + at)); // NOLINT(performance-no-int-to-ptr)
    }
}

#endif
