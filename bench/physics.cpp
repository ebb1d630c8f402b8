// Rigid bodies beside Jolt: the time of whole scenes, where their bodies end, and what snapshots and sleepers cost.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "jolt_scene.hpp"

namespace
{

using bench::body;
using bench::form;
using layout = std::vector<body>;

constexpr int ticks = 600;

void write_vector(world_writer *writer, const char *key, world_vec3 v)
{
    const std::array<float, 3> numbers{v.x, v.y, v.z};
    world_write_floats(writer, key, numbers.data(), numbers.size());
}

void write_collider(world_writer *writer, const body &each)
{
    constexpr std::array<const char *, 4> names{"box", "sphere", "capsule", "hull"};
    world_write_object(writer, "collider");
    world_write_text(writer, "shape", names.at(static_cast<size_t>(each.shape)));
    world_write_float(writer, "friction", bench::friction);
    world_write_float(writer, "restitution", each.restitution);
    world_write_float(writer, "radius", each.shape == form::capsule ? bench::capsule_radius : 0.5F);
    if (each.shape == form::hull) {
        world_write_array(writer, "points");
        for (world_vec3 point : bench::hull_points) {
            write_vector(writer, nullptr, point);
        }
        world_write_end(writer);
    }
    world_write_end(writer);
}

class our_scene
{
  public:
    explicit our_scene(const layout &bodies, bool can_sleep = false)
    {
        world_set_scale(get(), add({{0, -0.5F, 0}}, "static", true), {bench::floor_width, 1, bench::floor_width});
        for (const body &each : bodies) {
            ids.push_back(add(each, "dynamic", can_sleep));
        }
    }

    world *get() const
    {
        return made.get();
    }

    void step()
    {
        bench::require(world_step(get()) && world_hash(get()) != 0, "the tick was made and hashed");
    }

    world_vec3 position(size_t index) const
    {
        return world_get_transform(get(), ids[index]).position;
    }

  private:
    world_entity add(const body &each, const char *type, bool can_sleep) const
    {
        world_entity entity = world_spawn(get(), nullptr);
        world_set_position(get(), entity, each.position);
        world_writer writer{};
        world_write_object(&writer, nullptr);
        world_write_id(&writer, "entity", entity);
        world_write_text(&writer, "component", "physics");
        world_write_object(&writer, "value");
        write_collider(&writer, each);
        world_write_object(&writer, "rigidbody");
        world_write_text(&writer, "type", type);
        world_write_boolean(&writer, "canSleep", can_sleep);
        write_vector(&writer, "linearVelocity", each.velocity);
        write_vector(&writer, "angularVelocity", each.spin);
        for (int open = 0; open < 3; open++) {
            world_write_end(&writer);
        }
        const world_request request{"set", world_writer_value(&writer)};
        bench::require(world_call(get(), &request, nullptr), "the body was made");
        world_writer_free(&writer);
        return entity;
    }

    bench::world_pointer made = bench::make_world();
    std::vector<world_entity> ids;
};

template <typename scene> void advance(scene &one, int count)
{
    for (int i = 0; i < count; i++) {
        one.step();
    }
}

layout grid(int width, int height, float pitch, float gap)
{
    layout bodies;
    for (int i = 0; i < width * width * height; i++) {
        const int level = i / (width * width);
        bodies.push_back({{static_cast<float>(i % width) * pitch, 0.5F + gap + static_cast<float>(level) * (1 + gap),
                           static_cast<float>(i / width % width) * pitch}});
    }
    return bodies;
}

layout pyramid()
{
    layout bodies;
    for (int level = 0; level < 20; level++) {
        for (int i = 0; i < 20 - level; i++) {
            const auto up = static_cast<float>(level);
            bodies.push_back({{static_cast<float>(i) + up / 2, 0.5F + up, 0}});
        }
    }
    return bodies;
}

layout heap()
{
    std::mt19937 dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same heap in every run
    auto within = [&](float most) { return most * (static_cast<float>(dice() % 2001) / 1000 - 1); };
    layout bodies = grid(7, 20, 1.5F, 0.5F);
    for (body &each : bodies) {
        each.shape = static_cast<form>(dice() % 4);
        each.position.x += within(0.2F);
        each.position.z += within(0.2F);
        each.spin = {within(3), within(3), within(3)};
    }
    return bodies;
}

double distance(world_vec3 a, world_vec3 b)
{
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

template <typename scene> double drift_mm(const scene &one, const layout &ideal)
{
    double most = 0;
    for (size_t i = 0; i < ideal.size(); i++) {
        most = std::max(most, distance(one.position(i), ideal[i].position));
    }
    return most * 1000;
}

template <typename scene> double mean_height(const scene &one, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += one.position(i).y;
    }
    return sum / static_cast<double>(count);
}

// `ideal` is where the bodies should end, or empty if nobody can tell.
void race(const std::string &name, const layout &bodies, const layout &ideal, double target)
{
    std::unique_ptr<our_scene> ours;
    std::unique_ptr<bench::jolt_scene> peer;
    bench::compare(
        "physics: " + name + ", 600 ticks",
        {"worldd", [&] { advance(*ours, ticks); }, [&] { ours = std::make_unique<our_scene>(bodies); }},
        {"Jolt", [&] { advance(*peer, ticks); }, [&] { peer = std::make_unique<bench::jolt_scene>(bodies); }}, target,
        3);
    if (ideal.empty()) {
        std::printf("  mean height: %.3f m; in Jolt, %.3f m\n", mean_height(*ours, bodies.size()),
                    mean_height(*peer, bodies.size()));
    } else {
        bench::report("physics: " + name + ", worst drift", drift_mm(*ours, ideal), "mm", 50);
        std::printf("  in Jolt: %.1f mm\n", drift_mm(*peer, ideal));
    }
}

void compare_ends(const std::string &name, const layout &bodies, int count, double most_mm)
{
    our_scene ours(bodies);
    bench::jolt_scene peer(bodies);
    advance(ours, count);
    advance(peer, count);
    layout ends;
    for (size_t i = 0; i < bodies.size(); i++) {
        ends.push_back({peer.position(i)});
    }
    bench::report("physics: " + name, drift_mm(ours, ends), "mm from where Jolt has it", most_mm);
}

// The snapshot that is restored is always a tick away, so every page of the bodies and their contacts differs.
void time_snapshots()
{
    our_scene rolled(grid(10, 10, 1.1F, 0.1F));
    our_scene stepped(grid(10, 10, 1.1F, 0.1F));
    advance(rolled, 60);
    advance(stepped, 60);
    world_snapshot *earlier = world_snapshot_take(rolled.get());
    auto roll_back = [&] {
        world_snapshot *now = world_snapshot_take(rolled.get());
        bench::require(world_snapshot_tick(now) > world_snapshot_tick(earlier), "the world has gone on");
        bench::require(world_restore(rolled.get(), earlier), "the snapshot was restored");
        world_snapshot_release(now);
    };
    const bench::side step{"worldd, one step", [&] { stepped.step(); }};
    bench::compare("physics: grid, snapshot and restore", {"worldd", roll_back, [&] { rolled.step(); }}, step, 1, 101);
    auto redo = [&] {
        bench::require(world_restore(rolled.get(), earlier), "the snapshot was restored");
        rolled.step();
    };
    bench::compare("physics: grid, restore and step", {"worldd", redo}, step, bench::no_target, 101);
    world_snapshot_release(earlier);
}

void time_sleepers()
{
    our_scene asleep(grid(100, 1, 1.5F, 0), true);
    our_scene awake(grid(100, 1, 1.5F, 0));
    advance(asleep, 60);
    advance(awake, 60);
    bench::compare("physics: 10,000 sleeping bodies", {"worldd", [&] { asleep.step(); }},
                   {"worldd, awake", [&] { awake.step(); }}, 0.02, 9, 5);
}

void run()
{
    bench::jolt_scene::start_up();
    race("grid of 1,000", grid(10, 10, 1.1F, 0.1F), grid(10, 10, 1.1F, 0), 0.6);
    race("pyramid of 210", pyramid(), pyramid(), 0.6);
    race("heap of 980", heap(), {}, bench::no_target);
    time_snapshots();
    time_sleepers();
    compare_ends("a throw, after 1 s", {{{0, 10, 0}, form::hull, {3, 4, 0}}}, 60, 100);
    compare_ends("a box that slides to rest", {{{0, 0.5F, 0}, form::box, {5, 0, 0}}}, 120, 100);
    compare_ends("a ball that skids, then rolls", {{{0, 0.5F, 0}, form::sphere, {5, 0, 0}}}, 120, 100);
}

const bench::suite registered("physics", run);

} // namespace
