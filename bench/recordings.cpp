// What verifying, seeking, recording and taking a snapshot cost.

#include <filesystem>
#include <unistd.h>
#include <vector>

#include "harness.hpp"

#include <world/recording.h>

namespace
{

constexpr uint64_t minute = 60UL * 60;
constexpr uint64_t hour = 60 * minute;

using snapshot_pointer = std::unique_ptr<world_snapshot, decltype(&world_snapshot_release)>;

snapshot_pointer snapshot_of(world *w)
{
    return {world_snapshot_take(w), world_snapshot_release};
}

// Places are scattered, so that a state does not compress better than a real one.
bench::world_pointer world_of(size_t count, bool moving)
{
    bench::world_pointer made = bench::make_world();
    world *w = made.get();
    world_property position = world_find_property(w, "transform.position");
    world_property linear = world_find_property(w, "velocity.linear");
    auto random = [w] { return static_cast<float>(world_random(w) * 100); };
    for (size_t i = 0; i < count; i++) {
        world_entity entity = world_spawn(w, nullptr);
        world_set_vec3(w, entity, position, {random(), random(), random()});
        if (moving) {
            world_add(w, entity, linear.schema);
            world_set_vec3(w, entity, linear, {random(), random(), random()});
        }
    }
    return made;
}

void step(world *w, uint64_t ticks)
{
    for (uint64_t i = 0; i < ticks; i++) {
        world_step(w);
    }
}

// A recording of a world's next ticks, open for reading. Its file has no name any more.
class recording
{
  public:
    recording(world *w, uint64_t ticks)
    {
        std::string path = std::filesystem::temp_directory_path() / ("worldd-bench-" + std::to_string(getpid()));
        world_recorder_options options{};
        options.buffered = true;
        world_recorder *recorder = world_recorder_start(w, path.c_str(), &options, &error);
        bench::require(recorder != nullptr, error.message);
        step(w, ticks);
        bench::require(world_recorder_close(recorder, &error), error.message);
        replay.reset(world_replay_open(path.c_str(), &error));
        std::filesystem::remove(path);
        bench::require(replay != nullptr, error.message);
    }

    void verify()
    {
        bench::require(world_replay_verify(replay.get(), reader.get(), &error) == WORLD_REPLAY_OK, error.message);
    }

    void seek(uint64_t tick)
    {
        bench::require(world_replay_seek(replay.get(), reader.get(), tick, &error) == WORLD_REPLAY_OK, error.message);
    }

    [[nodiscard]] double megabytes() const
    {
        return static_cast<double>(world_replay_describe(replay.get())->size_bytes) / 1e6;
    }

  private:
    world_error error{};
    bench::world_pointer reader = bench::make_world();
    std::unique_ptr<world_replay, decltype(&world_replay_close)> replay{nullptr, world_replay_close};
};

void compare_verifying(bool moving)
{
    constexpr uint64_t ticks = 5 * minute;
    bench::world_pointer w = world_of(1000, moving);
    snapshot_pointer first = snapshot_of(w.get());
    recording made(w.get(), ticks);
    uint64_t hash = world_hash(w.get());
    bench::compare(std::string("recordings: verify 5 minutes, 1,000 ") + (moving ? "moving" : "idle"),
                   {"worldd", [&] { made.verify(); }},
                   {"worldd, simulating", [&] { step(w.get(), ticks); }, [&] { world_restore(w.get(), first.get()); }},
                   1.1, 21);
    bench::require(world_hash(w.get()) == hash, "both sides reached the same state");
}

// Keyframe 31 is the most links away from the last.
void compare_seeking()
{
    constexpr uint64_t distance = 60;
    recording long_one(world_of(1000, false).get(), hour);
    recording short_one(world_of(1000, false).get(), minute);
    bench::compare("recordings: seek in an hour", {"worldd", [&] { long_one.seek(31 * minute + distance); }},
                   {"worldd, in a minute", [&] { short_one.seek(distance); }}, 2, 31, 20);
    bench::report("recordings: an idle hour of 1,000", long_one.megabytes(), "MB", 5);
}

// The peer copies each entity's transform, which is less than the state holds, into memory that it already has.
void compare_snapshots(const char *which, size_t stride)
{
    constexpr size_t count = 1'000'000;
    bench::world_pointer made = world_of(count, false);
    world *w = made.get();
    world_property x = world_find_property(w, "transform.position.x");
    snapshot_pointer last = snapshot_of(w);
    double round = 0;
    auto change = [&] {
        round++;
        for (size_t i = 0; i < 1000; i++) {
            bench::require(world_set_number(w, 1 + i * stride, x, round), "an entity was moved");
        }
    };
    std::vector<world_transform> all(count, world_get_pose(w, 1));
    std::vector<world_transform> copy(count);
    bench::compare(std::string("recordings: snapshot 1,000,000, 1,000 ") + which,
                   {"worldd", [&] { last = snapshot_of(w); }, change}, {"copying all", [&] { copy = all; }}, 0.05, 31);
    bench::require(copy.back().position.x == all.back().position.x, "the peer copied");
}

void run()
{
    compare_verifying(true);
    compare_verifying(false);
    compare_seeking();
    compare_snapshots("in a row", 1);
    compare_snapshots("apart", 1000);
}

const bench::suite registered("recordings", run);

} // namespace
