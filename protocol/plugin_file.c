// The file is read before the system's loader sees it: for its digest, and because the loader explains little and
// crashes on a library that was cut short.

#include <dlfcn.h>
#include <fenv.h>
#include <world/plugin_file.h>
#include <xxhash.h>

#ifdef __ELF__
#include <elf.h>
#endif

#include "protocol/file.h"
#include "runtime/runtime.h"

static bool check_library(const world_buffer *file, world_error *error)
{
#ifdef __ELF__
    Elf64_Ehdr header;
    if (file->size < sizeof header || memcmp(file->bytes, ELFMAG, SELFMAG) != 0) {
        return world_error_set(error, WORLD_INVALID,
                               "is not a shared library; a plug-in is built with `cc -shared -fPIC`");
    }
    memcpy(&header, file->bytes, sizeof header);
    size_t table_bytes = (size_t)header.e_shnum * header.e_shentsize; // linkers put this table last
    bool is_whole = header.e_shoff <= file->size && table_bytes <= file->size - header.e_shoff;
    if (header.e_ident[EI_CLASS] == ELFCLASS64 && !is_whole) {
        return world_error_set(error, WORLD_DAMAGED, "is cut short at %zu bytes; build or copy it again", file->size);
    }
#endif
    return true;
}

static bool explain_refusal(const char *path, world_error *error)
{
    const char *reason = text_or_empty(dlerror());
    size_t size = strlen(path);
    if (strncmp(reason, path, size) == 0 && strncmp(reason + size, ": ", 2) == 0) {
        reason += size + 2;
    }
    const char *advice = "";
    if (strstr(reason, "libworld") != NULL) {
        advice = "; a plug-in need not be linked with libworld, so leave out `pkg-config --libs`";
    } else if (strstr(reason, "symbol") != NULL) {
        advice = "; link the code that defines it, or build the plug-in with this release's headers";
    }
    return world_error_set(error, WORLD_UNSUPPORTED, "cannot be loaded: %.250s%s", reason, advice);
}

static bool check_entry(const world_plugin_def *def, world_error *error)
{
    if (def == NULL) {
        return world_error_set(error, WORLD_INVALID, "is a library but no plug-in: it lacks WORLD_PLUGIN(...)");
    }
    return plugin_check(def, error);
}

// Every symbol is resolved now, so that a missing one cannot end the process in the middle of a tick.
static bool load(const char *path, world_plugin *plugin, world_error *error)
{
    fenv_t mode;
    fegetenv(&mode);
    bool was_standard = runtime_floating_point_is_standard();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return explain_refusal(path, error);
    }
    plugin->def = dlsym(library, "world_plugin_entry");
    bool loaded = check_entry(plugin->def, error);
    if (was_standard && !runtime_floating_point_is_standard()) {
        fesetenv(&mode);
        loaded =
            world_error_set(error, WORLD_UNSUPPORTED,
                            "loading it makes the CPU flush denormals or round differently, which changes results; "
                            "build and link it, and its libraries, without -ffast-math and -Ofast");
    }
    if (!loaded) {
        dlclose(library);
    }
    return loaded;
}

bool world_open_plugin(const char *path, world_plugin *plugin, world_error *error)
{
    if (text_equal(path, "-")) {
        return world_error_set(error, WORLD_INVALID, "a plug-in is a file, and cannot come from standard input");
    }
    world_buffer file = {0};
    world_buffer place = {0};
    world_buffer_print(&place, "%s%s", strchr(path, '/') == NULL ? "./" : "", path);
    bool opened = file_read(path, FILE_MAX_BYTES, &file, error) &&
                  ((check_library(&file, error) && load(world_buffer_text(&place), plugin, error)) ||
                   world_error_at(error, "%.200s", path));
    if (opened) {
        plugin->digest = XXH3_64bits(file.bytes, file.size);
    }
    world_buffer_free(&place);
    world_buffer_free(&file);
    return opened;
}
