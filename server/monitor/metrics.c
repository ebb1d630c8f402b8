// The only text of a user's here is a world's name, whose alphabet has nothing that needs escaping.

#include "server/monitor/metrics.h"

#include <dirent.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "server/net/address.h"

typedef struct page {
    const roster *worlds;
    world_buffer *out;
    const char *family; // that is being written
} page;

static void begin_family(page *self, const char *name, const char *type, const char *help)
{
    self->family = name;
    world_buffer_print(self->out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_single(page *self, const char *name, const char *type, const char *help, double value)
{
    begin_family(self, name, type, help);
    world_buffer_print(self->out, "%s %.15g\n", name, value);
}

static void write_labelled(page *self, const char *label, const char *text, double value)
{
    world_buffer_print(self->out, "%s{%s=\"%s\"} %.15g\n", self->family, label, text, value);
}

static double in_seconds(double ns)
{
    return ns / 1e9;
}

// Workers

// Adds up, over all workers, the counter that `first` is of the first.
static double total_of(const page *self, const counter *first)
{
    ptrdiff_t offset = (const char *)first - (const char *)self->worlds->home;
    uint64_t total = 0;
    ARRAY_EACH(&self->worlds->workers, each) {
        total += counter_read((const counter *)(const void *)((const char *)*each + offset));
    }
    return (double)total;
}

static void write_histogram(page *self, const char *name, const char *help, const histogram *first)
{
    begin_family(self, name, "histogram", help);
    double count = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        count += total_of(self, &first->buckets[i]);
        world_buffer_print(self->out, "%s_bucket{le=\"%g\"} %.0f\n", name, in_seconds((double)histogram_bounds_ns[i]),
                           count);
    }
    count += total_of(self, &first->buckets[HISTOGRAM_BOUNDS]);
    world_buffer_print(self->out, "%s_bucket{le=\"+Inf\"} %.0f\n%s_sum %.9f\n%s_count %.0f\n", name, count, name,
                       in_seconds(total_of(self, &first->sum_ns)), name, count);
}

static void write_loops(page *self)
{
    const meters *first = &self->worlds->home->meters;
    write_histogram(self, "worldd_tick_duration_seconds", "How long ticks took, with their inputs and their recording.",
                    &first->tick_time);
    write_histogram(self, "worldd_tick_lateness_seconds", "How long after they were due real-time ticks began.",
                    &first->tick_lateness);
    write_single(self, "worldd_skipped_ticks_total", "counter", "Ticks' worth of time that overloaded clocks let go.",
                 total_of(self, &first->skipped_ticks));
    begin_family(self, "worldd_loop_stall_seconds", "gauge", "How long a thread's loop has been overdue.");
    ARRAY_EACH(&self->worlds->workers, each) {
        world_buffer_print(self->out, "%s{thread=\"%zu\"} %.6f\n", self->family, (*each)->index,
                           in_seconds((double)meters_stall_ns(&(*each)->meters)));
    }
}

static void write_traffic(page *self)
{
    static const char *const roles[CLIENT_KINDS] = {NULL, "stranger", "admin", "player", "spectator"};
    static const char *const kinds[REQUEST_KINDS] = {"write", "read", "host", "refused"};
    const worker *first = self->worlds->home;
    begin_family(self, "worldd_clients", "gauge", "Clients that are connected.");
    for (size_t i = CLIENT_STRANGER; i < CLIENT_KINDS; i++) {
        write_labelled(self, "role", roles[i], total_of(self, &first->meters.clients[i]));
    }
    begin_family(self, "worldd_commands_total", "counter", "Requests that have been received.");
    for (size_t i = 0; i < REQUEST_KINDS; i++) {
        write_labelled(self, "kind", kinds[i], total_of(self, &first->meters.requests[i]));
    }
    begin_family(self, "worldd_command_errors_total", "counter", "Requests that have failed.");
    for (size_t i = WORLD_OK + 1; i < METERS_REASONS; i++) {
        write_labelled(self, "reason", world_reason_name((world_reason)i), total_of(self, &first->meters.errors[i]));
    }
    write_single(self, "worldd_received_bytes_total", "counter", "Bytes read from sockets.",
                 total_of(self, &first->hub.received_bytes));
    write_single(self, "worldd_sent_bytes_total", "counter", "Bytes written to sockets.",
                 total_of(self, &first->hub.sent_bytes));
}

// Worlds

typedef struct census {
    size_t by_status[LISTING_STARTING + 1];
    double entities, players, recording_bytes, unsynced_bytes, lag_ns;
    const listing *named[METRICS_NAMED_WORLDS + 1]; // the oldest first
    size_t named_count;
} census;

static void offer_for_naming(census *found, const listing *listed)
{
    size_t place = found->named_count;
    for (; place > 0 && found->named[place - 1]->number > listed->number; place--) {
        found->named[place] = found->named[place - 1];
    }
    found->named[place] = listed;
    found->named_count += found->named_count < METRICS_NAMED_WORLDS;
}

static void count_world(census *found, const listing *listed)
{
    const room_gauges *gauges = &listed->gauges;
    found->entities += (double)counter_read(&gauges->entities);
    found->players += atomic_load_explicit(&gauges->players, memory_order_relaxed);
    found->recording_bytes += (double)counter_read(&gauges->recording.written_bytes);
    found->unsynced_bytes += (double)counter_read(&gauges->recording.unsynced_bytes);
    uint64_t since_ns = counter_read(&gauges->recording.unsynced_since_ns);
    double lag_ns = since_ns != 0 ? (double)uv_hrtime() - (double)since_ns : 0;
    found->lag_ns = lag_ns > found->lag_ns ? lag_ns : found->lag_ns;
    INVARIANT(address_is_world_name(listed->name));
    offer_for_naming(found, listed);
}

static void write_named_worlds(page *self, const census *found)
{
    begin_family(self, "worldd_world_tick", "gauge", "The last tick of each of the oldest running worlds.");
    for (size_t i = 0; i < found->named_count; i++) {
        write_labelled(self, "world", found->named[i]->name, (double)counter_read(&found->named[i]->gauges.tick));
    }
    begin_family(self, "worldd_world_entities", "gauge", "The entities of each of the oldest running worlds.");
    for (size_t i = 0; i < found->named_count; i++) {
        write_labelled(self, "world", found->named[i]->name, (double)counter_read(&found->named[i]->gauges.entities));
    }
}

static void write_worlds(page *self)
{
    census found = {0};
    ARRAY_EACH(&self->worlds->listings, each) {
        found.by_status[(*each)->status]++;
        if ((*each)->status == LISTING_RUNNING) {
            count_world(&found, *each);
        }
    }
    begin_family(self, "worldd_worlds", "gauge", "Worlds that have not been deleted.");
    for (size_t i = 0; i <= LISTING_STARTING; i++) {
        write_labelled(self, "status", i < LISTING_STARTING ? listing_statuses[i] : "starting",
                       (double)found.by_status[i]);
    }
    write_single(self, "worldd_entities", "gauge", "Entities in running worlds.", found.entities);
    write_single(self, "worldd_players", "gauge", "Players in running worlds, connected or not.", found.players);
    write_single(self, "worldd_recording_bytes", "gauge", "The size of the parts that are being recorded into.",
                 found.recording_bytes);
    write_single(self, "worldd_recording_unsynced_bytes", "gauge", "How much of them may not be on the disk yet.",
                 found.unsynced_bytes);
    write_single(self, "worldd_recording_lag_seconds", "gauge", "The age of the oldest of those bytes, at most.",
                 in_seconds(found.lag_ns));
    write_named_worlds(self, &found);
}

// The process

static void write_open_descriptors(page *self)
{
    DIR *folder = opendir("/proc/self/fd");
    if (folder == NULL) {
        return;
    }
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    write_single(self, "process_open_fds", "gauge", "Descriptors that are open.", (double)count - 1);
}

static void write_process(page *self)
{
    begin_family(self, "worldd_build_info", "gauge", "Always 1.");
    write_labelled(self, "version", WORLD_VERSION, 1);
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0) {
        write_single(self, "process_cpu_seconds_total", "counter", "Processor time, of the user and the system.",
                     (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    }
    size_t resident_bytes = 0;
    if (uv_resident_set_memory(&resident_bytes) == 0) {
        write_single(self, "process_resident_memory_bytes", "gauge", "Memory in use.", (double)resident_bytes);
    }
    write_open_descriptors(self);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        write_single(self, "process_max_fds", "gauge", "The limit on open descriptors.", (double)limit.rlim_cur);
    }
}

void metrics_write(const roster *worlds, world_buffer *out)
{
    page self = {.worlds = worlds, .out = out};
    write_loops(&self);
    write_traffic(&self);
    write_worlds(&self);
    write_process(&self);
}
