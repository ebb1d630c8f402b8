// The peer of the physics suite: Jolt on one thread, with its default settings.

#ifndef BENCH_JOLT_SCENE_HPP
#define BENCH_JOLT_SCENE_HPP

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>
#include <array>
#include <vector>

#include "harness.hpp"

namespace bench
{

enum class form { box, sphere, capsule, hull };

// A body as both engines get it. Each is about a metre across.
struct body {
    world_vec3 position;
    form shape = form::box;
    world_vec3 velocity{}, spin{};
    float restitution = 0;
};

constexpr float friction = 0.6F;
constexpr float floor_width = 400;
constexpr float capsule_radius = 0.3F;
constexpr std::array<world_vec3, 8> hull_points{{{-0.5F, -0.4F, -0.5F},
                                                 {0.5F, -0.4F, -0.5F},
                                                 {0.5F, -0.4F, 0.5F},
                                                 {-0.5F, -0.4F, 0.5F},
                                                 {-0.3F, 0.4F, -0.2F},
                                                 {0.3F, 0.4F, -0.2F},
                                                 {0.3F, 0.4F, 0.2F},
                                                 {-0.3F, 0.4F, 0.2F}}};

class jolt_scene
{
  public:
    // Before the first scene is made.
    static void start_up()
    {
        JPH::RegisterDefaultAllocator();
        static JPH::Factory factory;
        JPH::Factory::sInstance = &factory;
        JPH::RegisterTypes();
    }

    explicit jolt_scene(const std::vector<body> &bodies)
    {
        system.Init(4096, 0, 65536, 32768, layers, layers, layers);
        JPH::BodyCreationSettings ground(new JPH::BoxShape({floor_width / 2, 0.5F, floor_width / 2}),
                                         JPH::RVec3(0, -0.5F, 0), JPH::Quat::sIdentity(), JPH::EMotionType::Static,
                                         fixed);
        add(ground);
        JPH::Array<JPH::Vec3> points;
        for (world_vec3 point : hull_points) {
            points.push_back(vector_of(point));
        }
        const std::array<JPH::RefConst<JPH::Shape>, 4> shapes{
            new JPH::BoxShape({0.5F, 0.5F, 0.5F}), new JPH::SphereShape(0.5F),
            new JPH::CapsuleShape(0.5F - capsule_radius, capsule_radius),
            JPH::ConvexHullShapeSettings(points).Create().Get().GetPtr()};
        for (const body &each : bodies) {
            JPH::BodyCreationSettings settings(shapes.at(static_cast<size_t>(each.shape)), vector_of(each.position),
                                               JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, moving);
            settings.mLinearVelocity = vector_of(each.velocity);
            settings.mAngularVelocity = vector_of(each.spin);
            settings.mRestitution = each.restitution;
            ids.push_back(add(settings));
        }
        system.OptimizeBroadPhase();
    }

    void step()
    {
        require(system.Update(1.0F / 60, 1, &allocator, &jobs) == JPH::EPhysicsUpdateError::None, "Jolt had room");
    }

    world_vec3 position(size_t index) const
    {
        JPH::RVec3 place = system.GetBodyInterfaceNoLock().GetPosition(ids[index]);
        return {place.GetX(), place.GetY(), place.GetZ()};
    }

  private:
    static constexpr JPH::ObjectLayer fixed = 0, moving = 1;

    struct two_layers : JPH::BroadPhaseLayerInterface, JPH::ObjectVsBroadPhaseLayerFilter, JPH::ObjectLayerPairFilter {
        JPH::uint GetNumBroadPhaseLayers() const override
        {
            return 2;
        }

        JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override
        {
            return JPH::BroadPhaseLayer(static_cast<JPH::uint8>(layer));
        }
    };

    static JPH::Vec3 vector_of(world_vec3 v)
    {
        return {v.x, v.y, v.z};
    }

    JPH::BodyID add(JPH::BodyCreationSettings &settings)
    {
        settings.mFriction = friction;
        settings.mAllowSleeping = false;
        settings.mLinearDamping = settings.mAngularDamping = 0;
        return system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, JPH::EActivation::Activate);
    }

    two_layers layers;
    JPH::TempAllocatorImpl allocator{size_t{64} << 20};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> ids;
};

} // namespace bench

#endif
