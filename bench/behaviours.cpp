// What a behaviour's hook costs, and that a hook which it lacks costs nothing.

#include <array>

#include "harness.hpp"

namespace
{

constexpr size_t count = 100'000;

void add_dt(world * /*w*/, const world_self *self)
{
    *static_cast<float *>(world_state(self, 0)) += self->dt;
}

// 100,000 moving entities, each with a behaviour if `def` is given.
bench::world_pointer world_with(world_behaviour_def *def)
{
    static std::array<world_field, 1> state{};
    state[0].name = "age";
    state[0].type = WORLD_F32;

    bench::world_pointer made = bench::make_world();
    world *w = made.get();
    if (def != nullptr) {
        def->name = "aging";
        def->state = {state.data(), state.size()};
        bench::require(world_register_behaviour(w, def), "the behaviour was registered");
    }
    world_property linear = world_find_property(w, "velocity.linear");
    for (size_t i = 0; i < count; i++) {
        world_entity entity = world_spawn(w, nullptr);
        world_add(w, entity, linear.schema);
        world_set_vec3(w, entity, linear, {1, 0, 0});
        bench::require(def == nullptr || world_attach(w, entity, "aging", {}).id != 0, "the behaviour was attached");
    }
    world_step(w);
    return made;
}

void run()
{
    world_behaviour_def idle{};
    idle.start = add_dt;
    world_behaviour_def busy{};
    busy.post_update = add_dt;
    bench::world_pointer none = world_with(nullptr);
    bench::world_pointer without = world_with(&idle);
    bench::world_pointer with = world_with(&busy);
    bench::side plain{"worldd, no behaviours", [&] { world_step(none.get()); }};
    bench::compare("behaviours: 100,000 without the hook", {"worldd", [&] { world_step(without.get()); }}, plain, 1.05,
                   31, 100);
    bench::compare("behaviours: 100,000 with post-update", {"worldd", [&] { world_step(with.get()); }}, plain,
                   bench::no_target, 31, 10);
}

const bench::suite registered("behaviours", run);

} // namespace
