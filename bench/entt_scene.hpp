// The peer of the hierarchy suite: EnTT, with a doubly linked list of siblings.
//
// It holds on to its pools, so no call looks one up by type. Its arithmetic is worldd's own, with the matrices inlined,
// so the two differ only in how they keep and walk the tree.

#ifndef BENCH_ENTT_SCENE_HPP
#define BENCH_ENTT_SCENE_HPP

#include <entt/entity/registry.hpp>
#include <vector>

#include "../core/math/matrix.h"
extern "C" {
#include "../core/scene/pose.h"
}

namespace bench
{

class entt_scene
{
  public:
    using id = entt::entity;
    static constexpr id none = entt::null;

    id create(id parent, const world_transform &local)
    {
        if (parent != none && !registry.valid(parent)) {
            return none;
        }
        id entity = registry.create();
        locals.emplace(entity, local);
        matrices.emplace(entity);
        attach(entity, relationships.emplace(entity), parent);
        return entity;
    }

    bool set_parent(id entity, id parent, bool keep_pose)
    {
        if (!registry.valid(entity) || !registry.valid(parent)) {
            return false;
        }
        for (id above = parent; above != none; above = parent_of(above)) {
            if (above == entity) {
                return false;
            }
        }
        relationship &own = relationships.get(entity);
        if (!keep_pose) {
            locals.get(entity) = world_transform_identity();
        } else if (own.parent != parent) {
            place inner = place_of(entity);
            place outer = place_of(parent);
            if (!pose_under(&inner.matrix, &inner.turn, &outer.matrix, &outer.turn, &locals.get(entity))) {
                return false;
            }
        }
        detach(own);
        attach(entity, own, parent);
        return true;
    }

    void set_position(id entity, world_vec3 position)
    {
        locals.get(entity).position = position;
    }

    // Down the lists from each root, which is right in whatever order the pools are.
    void update_matrices()
    {
        for (id root = first_root; root != none;) {
            const relationship &own = relationships.get(root);
            update_children(own, matrices.get(root) = matrix_from_transform(&locals.get(root)));
            root = own.next;
        }
    }

    // Straight through the pools, which is right only while parents come before their children.
    void update_matrices_in_order()
    {
        auto local = locals.rbegin();
        auto matrix = matrices.rbegin();
        for (auto own = relationships.rbegin(); own != relationships.rend(); ++own, ++local, ++matrix) {
            world_matrix alone = matrix_from_transform(&*local);
            *matrix = own->parent != none ? matrix_multiply(&matrices.get(own->parent), &alone) : alone;
        }
    }

    size_t delete_tree(id top)
    {
        detach(relationships.get(top));
        doomed.assign(1, top);
        for (size_t i = 0; i < doomed.size(); i++) {
            for (id child = relationships.get(doomed[i]).first; child != none; child = relationships.get(child).next) {
                doomed.push_back(child);
            }
        }
        registry.destroy(doomed.begin(), doomed.end());
        return doomed.size();
    }

    bool exists(id entity) const
    {
        return registry.valid(entity);
    }

    id parent_of(id entity) const
    {
        return relationships.get(entity).parent;
    }

    world_matrix matrix_of(id entity) const
    {
        return matrices.get(entity);
    }

  private:
    struct relationship {
        id parent = none, first = none, previous = none, next = none;
    };

    struct place {
        world_matrix matrix;
        orientation turn;
    };

    id &first_under(id parent)
    {
        return parent != none ? relationships.get(parent).first : first_root;
    }

    void attach(id entity, relationship &own, id parent)
    {
        id &first = first_under(parent);
        own = {parent, own.first, none, first};
        if (first != none) {
            relationships.get(first).previous = entity;
        }
        first = entity;
    }

    void detach(const relationship &own)
    {
        (own.previous != none ? relationships.get(own.previous).next : first_under(own.parent)) = own.next;
        if (own.next != none) {
            relationships.get(own.next).previous = own.previous;
        }
    }

    // NOLINTBEGIN(misc-no-recursion): the benchmark's trees have five levels

    // An earlier move may have left the stored matrix out of date.
    place place_of(id entity) const
    {
        const world_transform &local = locals.get(entity);
        world_matrix alone = matrix_from_transform(&local);
        if (parent_of(entity) == none) {
            return {alone, pose_orient(nullptr, &local)};
        }
        place outer = place_of(parent_of(entity));
        return {matrix_multiply(&outer.matrix, &alone), pose_orient(&outer.turn, &local)};
    }

    void update_children(const relationship &parent, const world_matrix &outer)
    {
        for (id child = parent.first; child != none;) {
            const relationship &own = relationships.get(child);
            world_matrix alone = matrix_from_transform(&locals.get(child));
            world_matrix &matrix = matrices.get(child) = matrix_multiply(&outer, &alone);
            if (own.first != none) {
                update_children(own, matrix);
            }
            child = own.next;
        }
    }

    // NOLINTEND(misc-no-recursion)

    entt::registry registry;
    entt::storage_for_t<world_transform> &locals = registry.storage<world_transform>();
    entt::storage_for_t<relationship> &relationships = registry.storage<relationship>();
    entt::storage_for_t<world_matrix> &matrices = registry.storage<world_matrix>();
    id first_root = none;
    std::vector<id> doomed;
};

} // namespace bench

#endif
