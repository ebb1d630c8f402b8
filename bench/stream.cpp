// The state stream's encoder: beside @colyseus/schema, and serving many views at once.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <random>
#include <vector>

#include "harness.hpp"

extern "C" {
#include "../protocol/stream/stream.h"
}

namespace
{

constexpr size_t unlimited = SIZE_MAX;

struct frame_cost {
    double bytes, ms;
};

double cpu_ms()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) * 1e3 + double(now.tv_nsec) / 1e6;
}

double median(std::vector<double> numbers)
{
    std::sort(numbers.begin(), numbers.end());
    return numbers[numbers.size() / 2];
}

// Times a round of frames, one for each stream, after each call of `move`.
frame_cost measure(world *w, const std::vector<stream_def> &defs, int rounds, const std::function<void(int)> &move)
{
    streamer *shared = streamer_create(w);
    std::vector<stream *> streams;
    streams.reserve(defs.size());
    for (const stream_def &def : defs) {
        streams.push_back(stream_create(&def));
    }
    world_buffer out{};
    std::vector<double> sizes;
    std::vector<double> times;
    for (int round = 0; round < rounds; round++) {
        move(round);
        size_t size = 0;
        const double start_ms = cpu_ms();
        streamer_catch_up(shared);
        for (stream *each : streams) {
            out.size = 0;
            stream_write(each, shared, {}, unlimited, &out);
            size += out.size;
        }
        if (round >= rounds / 2) {
            times.push_back(cpu_ms() - start_ms);
            sizes.push_back(double(size));
        }
    }
    std::for_each(streams.begin(), streams.end(), stream_destroy);
    streamer_destroy(shared);
    world_buffer_free(&out);
    return {median(sizes), median(times)};
}

std::vector<world_entity> populate(world *w, size_t count)
{
    const world_request create{"create"};
    for (size_t i = 0; i < count; i++) {
        bench::require(world_call(w, &create, nullptr), "an entity was made");
    }
    std::vector<world_entity> entities(count);
    const world_filter all{};
    world_find(w, &all, entities.data(), count);
    return entities;
}

// Each lane swings through 60 m, at up to 5 m/s.
float swing(size_t entity, size_t lane, int frame)
{
    return float(30 * std::sin(double(entity + lane * 2) + frame / 20.0 * double(1 + (entity + lane) % 5) / 30));
}

frame_cost run_peer()
{
    frame_cost cost{};
    FILE *peer = popen("node bench/colyseus.js", "r"); // NOLINT(cert-env33-c)
    bench::require(peer != nullptr &&
                       std::fscanf(peer, "%lf %lf", &cost.bytes, &cost.ms) == 2 && // NOLINT(cert-err34-c)
                       pclose(peer) == 0,
                   "the peer ran");
    return cost;
}

void beside_colyseus()
{
    bench::world_pointer made = bench::make_world();
    const std::vector<world_entity> entities = populate(made.get(), 1000);
    auto move = [&](int frame) {
        for (size_t i = 0; i < entities.size(); i++) {
            world_set_position(made.get(), entities[i], {swing(i, 0, frame), swing(i, 1, frame), swing(i, 2, frame)});
        }
    };
    frame_cost ours{};
    frame_cost peer{};
    std::vector<double> our_ms;
    std::vector<double> peer_ms;
    for (int turn = 0; turn < 9; turn++) {
        ours = measure(made.get(), {{{}, STREAM_BINARY, 0.001}}, 1000, move);
        peer = run_peer();
        our_ms.push_back(ours.ms);
        peer_ms.push_back(peer.ms);
    }
    ours.ms = median(our_ms);
    peer.ms = median(peer_ms);
    std::printf("stream: a frame of 1,000: %.0f bytes in %.4f ms; @colyseus/schema %.0f bytes in %.4f ms\n", ours.bytes,
                ours.ms, peer.bytes, peer.ms);
    bench::report("stream: 1,000 moving, bytes", 100 * ours.bytes / peer.bytes, "% of @colyseus/schema's", 50);
    bench::report("stream: 1,000 moving, time", 100 * ours.ms / peer.ms, "% of @colyseus/schema's", 25);
}

// 2,000 entities that swing about a square of 200 m put about 100 within 28 m of each.
void many_views()
{
    bench::world_pointer made = bench::make_world();
    const std::vector<world_entity> entities = populate(made.get(), 2000);
    std::vector<stream_def> defs(500);
    for (size_t i = 0; i < defs.size(); i++) {
        defs[i] = {{WORLD_SPECTATOR}, STREAM_BINARY, 0.001, {}, 28, entities[i]};
    }
    frame_cost cost = measure(made.get(), defs, 100, [&](int frame) {
        std::minstd_rand dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
        for (size_t i = 0; i < entities.size(); i++) {
            world_set_position(made.get(), entities[i],
                               {float(dice() % 200) + swing(i, 0, frame), 0, float(dice() % 200) + swing(i, 2, frame)});
        }
    });
    bench::report("stream: 500 views of 2,000, 20 a second", cost.ms * 20 / 10, "% of a core", 25);
    bench::report("stream: the same, a frame", cost.bytes / 500, "bytes", bench::no_target);
}

void run()
{
    beside_colyseus();
    many_views();
}

const bench::suite registered("stream", run);

} // namespace
