#include "replays/check/imports.h"

#include <stdio.h>

#ifdef __ELF__
#include <elf.h>
#endif

#include "base/text.h"
#include "protocol/file.h"

enum { INEXACT, RANDOM, CLOCK, SURROUNDINGS, KIND_COUNT };

// Each name has a space on either side.
static const struct {
    const char *names, *warning;
} kinds[KIND_COUNT] = {
    [INEXACT] = {" acos acosh asin asinh atan atan2 atanh cabs carg cbrt ccos cexp clog cos cosh cpow csin csqrt erf "
                 "erfc exp exp10 exp2 expm1 hypot j0 j1 jn lgamma log log10 log1p log2 pow sin sincos sinh tan tanh "
                 "tgamma y0 y1 yn ",
                 "whose last bits differ between C libraries and CPUs; use <world/math.h>"},
    [RANDOM] = {" arc4random arc4random_buf arc4random_uniform drand48 getentropy getrandom lrand48 mrand48 rand "
                "rand_r random ",
                "whose numbers are not the world's; use world_random"},
    [CLOCK] = {" _ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv clock clock_gettime "
               "gettimeofday time timespec_get ",
               "and a clock must not reach the state; count ticks"},
    [SURROUNDINGS] = {" getenv gethostname getpid gettid pthread_create thrd_create ",
                      "and neither the process nor its threads may reach the state"},
};

static bool is_listed(const char *names, const char *name, size_t size)
{
    char spaced[64];
    int written = snprintf(spaced, sizeof spaced, " %.*s ", (int)size, name);
    return size > 0 && written < (int)sizeof spaced && strstr(names, spaced) != NULL;
}

static void note_import(const char *name, size_t size, world_buffer *found)
{
    for (size_t kind = 0; kind < KIND_COUNT && size > 0; kind++) {
        bool has_width = kind == INEXACT && (name[size - 1] == 'f' || name[size - 1] == 'l');
        if (is_listed(kinds[kind].names, name, size) || (has_width && is_listed(kinds[kind].names, name, size - 1))) {
            world_buffer_print(&found[kind], "%.*s, ", (int)size, name);
        }
    }
}

#ifdef __ELF__
static bool holds(const world_buffer *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool read_section(const world_buffer *file, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    if (index >= header->e_shnum || !holds(file, header->e_shoff, (index + 1) * sizeof *section)) {
        return false;
    }
    memcpy(section, file->bytes + header->e_shoff + index * sizeof *section, sizeof *section);
    return holds(file, section->sh_offset, section->sh_size);
}

static void read_symbols(const world_buffer *file, const Elf64_Shdr *symbols, const Elf64_Shdr *names,
                         world_buffer *found)
{
    enum { LONGEST_NAME_BYTES = 64 };
    for (size_t i = 0; i < symbols->sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, file->bytes + symbols->sh_offset + i * sizeof symbol, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF && symbol.st_name < names->sh_size) {
            const char *name = (const char *)file->bytes + names->sh_offset + symbol.st_name;
            size_t room = names->sh_size - symbol.st_name;
            note_import(name, strnlen(name, room < LONGEST_NAME_BYTES ? room : LONGEST_NAME_BYTES), found);
        }
    }
}
#endif

static void find_imports(const world_buffer *file, world_buffer *found)
{
#ifdef __ELF__
    Elf64_Ehdr header;
    if (file->size < sizeof header || memcmp(file->bytes, ELFMAG, SELFMAG) != 0 ||
        file->bytes[EI_CLASS] != ELFCLASS64) {
        return;
    }
    memcpy(&header, file->bytes, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr symbols;
        Elf64_Shdr names;
        if (read_section(file, &header, i, &symbols) && symbols.sh_type == SHT_DYNSYM &&
            read_section(file, &header, symbols.sh_link, &names)) {
            read_symbols(file, &symbols, &names, found);
            return;
        }
    }
#endif
}

bool imports_warn(const char *path, world_buffer *lines)
{
    world_buffer file = {0};
    world_buffer found[KIND_COUNT] = {0};
    world_error ignored; // loading it will say what is wrong
    if (!text_equal(path, "-") && file_read(path, FILE_MAX_BYTES, &file, &ignored)) {
        find_imports(&file, found);
    }
    bool reads_clock = found[CLOCK].size > 0;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        if (found[kind].size > 0) {
            world_buffer_print(lines, "%s imports %s%s\n", path, world_buffer_text(&found[kind]), kinds[kind].warning);
        }
        world_buffer_free(&found[kind]);
    }
    world_buffer_free(&file);
    return reads_clock;
}
