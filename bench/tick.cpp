// A whole tick, with its hash, beside EnTT's move alone.

#include <array>
#include <entt/entity/registry.hpp>
#include <random>
#include <vector>

#include "harness.hpp"

namespace
{

constexpr float dt = 1.0F / 60;

world_vec3 velocity_of(size_t index)
{
    return {1 + static_cast<float>(index % 7), static_cast<float>(index % 5), -0.5F};
}

bench::world_pointer world_of(size_t count, bool moving)
{
    bench::world_pointer made = bench::make_world();
    world *w = made.get();
    world_property linear = world_find_property(w, "velocity.linear");
    for (size_t i = 0; i < count; i++) {
        world_entity entity = world_spawn(w, nullptr);
        if (moving) {
            world_add(w, entity, linear.schema);
            world_set_vec3(w, entity, linear, velocity_of(i));
        }
    }
    world_step(w);
    return made;
}

// The components that ours has.
struct transform {
    world_vec3 position{0, 0, 0};
    world_quat rotation{0, 0, 0, 1};
    world_vec3 scale{1, 1, 1};
};

struct velocity {
    world_vec3 linear{0, 0, 0};
    world_vec3 angular{0, 0, 0};
};

// The least that can move: nothing but the six numbers that the loop touches.
struct bare_transform {
    world_vec3 position{0, 0, 0};
};

struct bare_velocity {
    world_vec3 linear{0, 0, 0};
};

template <typename Transform, typename Velocity> void compare_moving(size_t count, const char *peer_name, double target)
{
    entt::registry registry;
    auto group = registry.group<Transform, Velocity>();
    entt::entity last = entt::null;
    for (size_t i = 0; i < count; i++) {
        last = registry.create();
        registry.emplace<Transform>(last);
        registry.emplace<Velocity>(last).linear = velocity_of(i);
    }
    auto move = [&group] {
        group.each([](Transform &place, const Velocity &speed) {
            place.position = world_vec3_add(place.position, world_vec3_scale(speed.linear, dt));
        });
    };
    move();

    bench::world_pointer ours = world_of(count, true);
    bench::compare("tick: " + bench::with_commas(count) + " moving", {"worldd", [&] { world_step(ours.get()); }},
                   {peer_name, move}, target, 31, static_cast<int>(10'000'000 / count));
    float apart = world_get_transform(ours.get(), count).position.x / registry.get<Transform>(last).position.x - 1;
    bench::require(apart < 1e-3F && apart > -1e-3F, "both moved the same distance");
}

// A page of positions takes no memory until it is first written. Those of the moving world all have been.
void compare_sparse(bool are_placed)
{
    constexpr size_t count = 1'000'000;
    bench::world_pointer moving = world_of(count, true);
    bench::world_pointer still = world_of(count, false);
    for (size_t i = 0; are_placed && i < count; i++) {
        world_set_position(still.get(), 1 + i, velocity_of(i));
    }
    world_step(still.get());
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): every run does the same work
    auto write_some = [&] {
        for (int i = 0; i < 100; i++) {
            world_set_position(still.get(), 1 + random() % count, {static_cast<float>(random() % 1000), 1, 2});
        }
        world_step(still.get());
    };
    bench::compare(are_placed ? "tick: 1,000,000 still, 100 written" : "tick: the same, from the origin",
                   {"worldd", write_some}, {"worldd, all moving", [&] { world_step(moving.get()); }},
                   are_placed ? 0.05 : bench::no_target, 31, 10);
}

void run()
{
    for (size_t count : std::array<size_t, 2>{100'000, 1'000'000}) {
        compare_moving<transform, velocity>(count, "EnTT, same components", 0.75);
        compare_moving<bare_transform, bare_velocity>(count, "EnTT, bare vectors", bench::no_target);
    }
    compare_sparse(true);
    compare_sparse(false);
}

const bench::suite registered("tick", run);

} // namespace
