// Creating, reparenting, world matrices and deleting, beside EnTT. No tick runs in the timed part, so no hash does.
//
// One template drives both sides through the same calls, and after each row the two forests must agree.

#include <algorithm>
#include <array>
#include <cmath>
#include <malloc.h>
#include <random>

#include "entt_scene.hpp"
#include "harness.hpp"

namespace
{

// A tree is numbered level by level. Each entry is the first member of a level, and the last is the tree's size.
constexpr std::array<size_t, 6> level_starts = {0, 1, 5, 21, 85, 341};
constexpr size_t fan_out = 4;
constexpr size_t tree_size = level_starts.back();
constexpr int turns = 5;

class our_scene
{
  public:
    using id = world_entity;
    static constexpr id none = 0;

    id create(id parent, const world_transform &local)
    {
        definition.parent = parent;
        definition.transform = local;
        return world_spawn(w.get(), &definition);
    }

    bool set_parent(id entity, id parent, bool keep_pose)
    {
        return world_set_parent(w.get(), entity, parent, keep_pose);
    }

    void set_position(id entity, world_vec3 position)
    {
        world_set_position(w.get(), entity, position);
    }

    void update_matrices()
    {
        world_update_matrices(w.get());
    }

    size_t delete_tree(id top)
    {
        return world_delete_entity(w.get(), top, false);
    }

    bool exists(id entity) const
    {
        return world_exists(w.get(), entity);
    }

    id parent_of(id entity) const
    {
        return world_get_parent(w.get(), entity);
    }

    world_matrix matrix_of(id entity) const
    {
        return world_get_matrix(w.get(), entity);
    }

    void step()
    {
        world_step(w.get());
    }

  private:
    bench::world_pointer w = bench::make_world();
    world_entity_def definition{};
};

// The work, drawn once for both sides. Entities are numbered in the order of their creation.
struct plan {
    size_t count;
    std::vector<world_transform> locals;              // for each member of a tree
    std::vector<std::pair<uint32_t, uint32_t>> moves; // an entity and its new parent
    std::vector<size_t> doomed;
};

plan draw_plan(size_t count)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): every run does the same work
    auto near = [&](float middle) { return middle + static_cast<float>(random() % 1000) / 2000 - 0.25F; };
    plan work{count};
    while (work.locals.size() < tree_size) {
        float size = near(1);
        world_quat rotation = world_quat_normalize({near(0), near(0), near(0), near(0.5F)});
        work.locals.push_back({{near(1), near(2), near(3)}, rotation, {size, size, size}});
    }
    // A new parent is from the old one's level, in any tree, so the forest keeps its depth.
    while (work.moves.size() < count) {
        size_t entity = random() % count;
        const size_t *level = std::upper_bound(level_starts.begin(), level_starts.end(), entity % tree_size) - 1;
        if (*level > 0) {
            size_t tree = random() % (count / tree_size);
            work.moves.emplace_back(entity, tree * tree_size + level[-1] + random() % (level[0] - level[-1]));
        }
    }
    for (size_t root = 0; root + tree_size <= count; root += tree_size) {
        work.doomed.insert(work.doomed.end(), {root + 1, root + 3});
    }
    std::shuffle(work.doomed.begin(), work.doomed.end(), random);
    return work;
}

template <typename Scene> struct forest {
    const plan &work;
    std::unique_ptr<Scene> scene;
    std::vector<typename Scene::id> ids;
    float drift = 0;

    void clear()
    {
        scene.reset();
        scene = std::make_unique<Scene>();
        ids.assign(work.count, Scene::none);
    }

    void create()
    {
        for (size_t root = 0; root < work.count; root += tree_size) {
            for (size_t i = 0; i < tree_size && root + i < work.count; i++) {
                ids[root + i] = scene->create(i > 0 ? ids[root + (i - 1) / fan_out] : Scene::none, work.locals[i]);
            }
        }
    }

    void rebuild()
    {
        clear();
        create();
        scene->update_matrices();
    }

    void move_roots()
    {
        drift++;
        for (size_t root = 0; root < work.count; root += tree_size) {
            scene->set_position(ids[root], {drift, 0, 0});
        }
    }

    void reparent(bool keep_pose)
    {
        for (auto [entity, parent] : work.moves) {
            bench::require(scene->set_parent(ids[entity], ids[parent], keep_pose), "every move is accepted");
        }
    }

    void delete_subtrees()
    {
        for (size_t top : work.doomed) {
            bench::require(scene->delete_tree(ids[top]) == tree_size / fan_out, "a whole subtree goes");
        }
    }
};

// Not bit for bit, because the peer may fuse multiplications with additions.
bool are_close(const world_matrix &a, const world_matrix &b)
{
    bool close = true;
    for (size_t i = 0; i < 12; i++) {
        close &= std::abs(a.rows[i / 4][i % 4] - b.rows[i / 4][i % 4]) < 0.01F;
    }
    return close;
}

struct contest {
    plan work;
    forest<our_scene> ours{work};
    forest<bench::entt_scene> peer{work};

    std::string title(const char *what) const
    {
        return "hierarchy: " + bench::with_commas(work.count) + " " + what;
    }

    void require_agreement() const
    {
        for (size_t i = 0; i < work.count; i++) {
            bench::require(ours.scene->exists(ours.ids[i]) == peer.scene->exists(peer.ids[i]), "the same ones exist");
            if (ours.scene->exists(ours.ids[i])) {
                world_entity parent = ours.scene->parent_of(ours.ids[i]);
                bench::require(peer.scene->parent_of(peer.ids[i]) ==
                                   (parent != 0 ? peer.ids[parent - 1] : bench::entt_scene::none),
                               "the parents agree");
                bench::require(are_close(ours.scene->matrix_of(ours.ids[i]), peer.scene->matrix_of(peer.ids[i])),
                               "the world matrices agree");
            }
        }
    }

    template <typename Prepare, typename Work> void row(const char *what, double target, Prepare prepare, Work timed)
    {
        bench::compare(title(what), {"worldd", [&] { timed(ours); }, [&] { prepare(ours); }},
                       {"EnTT, sibling lists", [&] { timed(peer); }, [&] { prepare(peer); }}, target, turns);
        peer.scene->update_matrices();
        require_agreement();
    }
};

size_t allocated_bytes()
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// Counts all that is allocated, whether or not it has been touched.
void report_memory(contest &both)
{
    both.ours.clear();
    size_t before = allocated_bytes();
    both.ours.create();
    both.ours.scene->step();
    both.ours.scene->update_matrices();
    double each = static_cast<double>(allocated_bytes() - before) / static_cast<double>(both.work.count);
    bench::report(both.title("memory"), each, "bytes per entity, with its matrix", 160);
}

void run_with(size_t count)
{
    contest both{draw_plan(count)};
    auto rebuild = [](auto &side) { side.rebuild(); };
    auto move_roots = [](auto &side) { side.move_roots(); };
    auto update = [](auto &side) {
        side.move_roots();
        side.scene->update_matrices();
    };

    report_memory(both);
    both.row(
        "create", 1, [](auto &side) { side.clear(); }, [](auto &side) { side.create(); });
    both.row("matrices", 0.5, update, update);
    auto update_in_order = [&] {
        move_roots(both.peer);
        both.peer.scene->update_matrices_in_order();
    };
    auto update_ours = [&] { update(both.ours); };
    bench::compare(both.title("matrices"), {"worldd", update_ours, update_ours},
                   {"EnTT, sorted pools", update_in_order, update_in_order}, bench::no_target, turns);
    both.require_agreement();
    both.row("reparent, reset", 1, rebuild, [](auto &side) { side.reparent(false); });
    both.row("reparent, keep pose", 1, rebuild, [](auto &side) { side.reparent(true); });
    both.row("matrices, reparented", 0.5, update, update);
    both.row("delete subtrees", 0.5, rebuild, [](auto &side) { side.delete_subtrees(); });
}

void run()
{
    run_with(100'000);
    run_with(1'000'000);
}

const bench::suite registered("hierarchy", run);

} // namespace
