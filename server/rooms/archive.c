// It goes by the folder and not by the roster, so a deleted world is served as a live one is. A recording is only ever
// appended to, so a download of a live one is a recording that ends early.

#include "server/rooms/archive.h"

#include <sys/stat.h>
#include <unistd.h>
#include <world/json.h>

#include "base/memory.h"
#include "base/text.h"
#include "protocol/folder.h"
#include "server/net/address.h"
#include "server/net/pool.h"
#include "server/rooms/public_url.h"

typedef struct retrieval {
    http_exchange *exchange;
    data_folder folder; // a copy of the path, since the daemon may close its own meanwhile
    const char *public_url;
    char *world_name;
    const char *file_name; // inside the same memory; empty for the list
} retrieval;

static void refuse(http_exchange *exchange)
{
    exchange_fail(exchange, &(world_error){.reason = WORLD_NOT_FOUND, .message = "there is no such recording"});
}

// Returns a descriptor, or -1.
static int open_recording(const retrieval *job, const char *file_name, struct stat *status)
{
    folder_path path;
    world_error ignored;
    snprintf(path.text, sizeof path.text, "%s/%s", job->world_name, file_name);
    int descriptor = folder_open(job->folder.path, &path, &ignored);
    if (descriptor >= 0 && fstat(descriptor, status) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static void send_recording(const retrieval *job)
{
    struct stat status;
    int descriptor = open_recording(job, job->file_name, &status);
    if (descriptor < 0) {
        refuse(job->exchange);
        return;
    }
    http_response found = {.content_type = "application/octet-stream", .size_bytes = (uint64_t)status.st_size};
    exchange_answer_file(job->exchange, &found, descriptor);
}

static void describe_recording(const retrieval *job, const char *file_name, world_writer *list)
{
    struct stat status;
    int descriptor = open_recording(job, file_name, &status);
    if (descriptor < 0) {
        return;
    }
    close(descriptor);
    world_buffer url = {0};
    public_url_begin(job->public_url, &url);
    world_buffer_print(&url, "/recordings/%s/%s", job->world_name, file_name);
    world_write_object(list, NULL);
    world_write_text(list, "name", file_name);
    world_write_text(list, "url", world_buffer_text(&url));
    world_write_number(list, "bytes", (double)status.st_size);
    world_write_number(list, "modified", (double)status.st_mtime * 1000);
    world_write_end(list);
    world_buffer_free(&url);
}

static void send_list(const retrieval *job)
{
    data_folder_names names = data_folder_recordings(&job->folder, job->world_name);
    if (names.count == 0) {
        refuse(job->exchange);
        return;
    }
    world_writer list = {0};
    world_write_object(&list, NULL);
    world_write_array(&list, "recordings");
    ARRAY_EACH(&names, name) {
        describe_recording(job, name->text, &list);
    }
    world_write_end(&list);
    world_write_end(&list);
    world_buffer body = {0};
    world_json_print(world_writer_value(&list), &body);
    exchange_answer(job->exchange,
                    &(http_response){.content_type = "application/json", .body = body.bytes, .size_bytes = body.size});
    world_buffer_free(&body);
    world_writer_free(&list);
    array_free(&names);
}

static void retrieve(void *context)
{
    const retrieval *job = context;
    if (job->folder.path != NULL && address_is_world_name(job->world_name) && job->file_name[0] == 0) {
        send_list(job);
    } else if (job->folder.path != NULL && address_is_world_name(job->world_name) &&
               (text_equal(job->file_name, "latest") || data_folder_names_recording(job->file_name))) {
        send_recording(job);
    } else {
        refuse(job->exchange);
    }
}

static void forget(void *context)
{
    retrieval *job = context;
    free(job->folder.path);
    free(job->world_name);
    free(job);
}

static void answer(http_exchange *exchange, const char *path, void *context)
{
    const roster *worlds = context;
    connection_introduction how = exchange_introduce(exchange);
    if (!authority_trusts(worlds->authority, &how)) {
        exchange_answer_text(exchange, 401, "WWW-Authenticate: Bearer\r\n",
                             "recordings are for admins; give the admin token as a bearer token\n");
        return;
    }
    if (!worlds->started) {
        exchange_fail(exchange, &roster_starting);
        return;
    }
    const data_folder *folder = worlds->options->folder;
    retrieval *job = memory_allocate(sizeof *job);
    *job = (retrieval){.exchange = exchange,
                       .public_url = worlds->options->public_url,
                       .folder.path = folder->path != NULL ? memory_copy_text(folder->path) : NULL,
                       .world_name = memory_copy_text(path)};
    char *end = job->world_name + strcspn(job->world_name, "/");
    job->file_name = end + (*end == '/');
    *end = 0;
    pool_work(exchange_loop(exchange), retrieve, forget, job);
}

void archive_serve(http_site *site, roster *worlds)
{
    site_add_route(site, (http_route){"/recordings/*", answer, worlds});
}
