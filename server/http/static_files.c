// Files are opened off the loop. Whatever is not served gets the same answer, which tells nothing of the folder.

#include "server/http/static_files.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "protocol/folder.h"
#include "server/net/pool.h"

typedef struct opening {
    http_exchange *exchange;
    const char *folder;
    world_buffer name;
} opening;

const char *static_content_type(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".json", "application/json"},
        {".map", "application/json"},
        {".webmanifest", "application/manifest+json"},
        {".wasm", "application/wasm"},
        {".gltf", "model/gltf+json"},
        {".glb", "model/gltf-binary"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".avif", "image/avif"},
        {".ktx2", "image/ktx2"},
        {".svg", "image/svg+xml"},
        {".ico", "image/x-icon"},
        {".mp3", "audio/mpeg"},
        {".ogg", "audio/ogg"},
        {".wav", "audio/wav"},
        {".mp4", "video/mp4"},
        {".webm", "video/webm"},
        {".ttf", "font/ttf"},
        {".woff", "font/woff"},
        {".woff2", "font/woff2"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension != NULL && i < WORLD_COUNT(types); i++) {
        if (strcasecmp(extension, types[i][0]) == 0) {
            return types[i][1];
        }
    }
    return "application/octet-stream";
}

static int open_public_file(const char *folder, const char *name)
{
    folder_path path;
    world_error ignored;
    bool is_hidden = name[0] == '.' || strstr(name, "/.") != NULL || strchr(name, '\\') != NULL;
    return !is_hidden && folder_resolve("", name, &path, &ignored) ? folder_open(folder, &path, &ignored) : -1;
}

static void open_and_answer(void *context)
{
    opening *job = context;
    const char *name = world_buffer_text(&job->name);
    int descriptor = open_public_file(job->folder, name);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        http_response found = {.content_type = static_content_type(name), .size_bytes = (uint64_t)status.st_size};
        exchange_answer_file(job->exchange, &found, descriptor);
        return;
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    exchange_fail(job->exchange, &(world_error){.reason = WORLD_NOT_FOUND, .message = "the game has no such file"});
}

static void forget_opening(void *context)
{
    opening *job = context;
    world_buffer_free(&job->name);
    free(job);
}

static void serve_file(http_exchange *exchange, const char *rest, void *context)
{
    opening *job = memory_allocate(sizeof *job);
    *job = (opening){.exchange = exchange, .folder = context};
    bool names_folder = rest[0] == 0 || rest[strlen(rest) - 1] == '/';
    world_buffer_print(&job->name, "%s%s", rest, names_folder ? "index.html" : "");
    pool_work(exchange_loop(exchange), open_and_answer, forget_opening, job);
}

// The page's relative links need the slash.
static void add_slash(http_exchange *exchange, const char *rest, void *context)
{
    const char *query = exchange_request(exchange)->query;
    world_buffer location = {0};
    world_buffer_print(&location, "Location: game/%s%s\r\n", query != NULL ? "?" : "", query != NULL ? query : "");
    exchange_answer(exchange, &(http_response){.status = 302, .headers = world_buffer_text(&location)});
    world_buffer_free(&location);
}

bool static_files_serve(http_site *site, const char *folder, world_error *error)
{
    struct stat status;
    if (stat(folder, &status) != 0) {
        return world_error_set(error, WORLD_NOT_FOUND, "%.300s: %s", folder, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode)) {
        return world_error_set(error, WORLD_INVALID, "%.300s is not a folder", folder);
    }
    site_add_route(site, (http_route){"/game/*", serve_file, (void *)folder});
    site_add_route(site, (http_route){.path = "/game", .handle = add_slash});
    return true;
}
