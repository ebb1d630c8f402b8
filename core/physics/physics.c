#include "physics/requests.h"

static const world_field record_fields[] = {
    [RECORD_DIGEST] = {"digest", WORLD_U64, .read_only = true},
    [RECORD_RESTED_TICKS] = {"restedTicks", WORLD_U32, .read_only = true},
    [RECORD_ISLAND] = {"island", WORLD_ENTITY, .indexed = true, .read_only = true},
    [RECORD_BURDENED_MASS] = {"burdenedMass", WORLD_F32, .read_only = true},
};

static const world_field last_pose_fields[] = {
    [LAST_POSITION] = {"position", WORLD_VEC3, .read_only = true},
    [LAST_ROTATION] = {"rotation", WORLD_QUAT, .read_only = true},
};

static const solver_kernels *kernels_for(const world *w)
{
#ifdef __x86_64__
    if (w->store.kernels == &kernels_avx2) {
        return &solver_avx2;
    }
#endif
    return &solver_portable;
}

static void install(world *w, void *state)
{
    static const world_schema_def records = {"physics:records", NULL, WORLD_FIELDS(record_fields), .internal = true};
    static const world_schema_def poses = {"physics:lastPoses", NULL, WORLD_FIELDS(last_pose_fields), .internal = true};
    physics *self = state;
    self->world = self->mirror.world = w;
    self->solver.kernels = kernels_for(w);
    w->store.trusts_definitions = true;
    self->mirror.records = store_add_component(&w->store, &records, NULL);
    self->mirror.last_poses = store_add_component(&w->store, &poses, NULL);
    contacts_install(w, &self->contacts);
    components_install(w, self);
    joints_install(w, &self->joints);
    characters_install(self);
    w->store.trusts_definitions = false;
    world_register_service(w, &(world_service_def){"physics", .fixed_update = physics_step, .context = self});
    zones_install(w, self);
    physics_commands_install(w);
}

static void destroy(void *state)
{
    physics *self = state;
    mirror_free(&self->mirror);
    contacts_free(&self->contacts);
    joints_free(&self->joints);
    characters_free(&self->characters);
    solver_free(&self->solver);
    zones_free(&self->zones);
    array_free(&self->motions);
    array_free(&self->burdens);
    array_free(&self->scratch);
}

// The mirror follows a restore by the pages' stamps, as it does any other change.
static void restored(world *w, void *state, uint64_t seen)
{
    physics *self = state;
    const world_schema *rows = self->contacts.rows;
    for (size_t field = CONTACT_A; field <= CONTACT_PART; field++) {
        self->contacts.is_current &= rows->columns[field].stamp <= seen;
    }
}

const runtime_module physics_module = {
    .state_bytes = sizeof(physics),
    .install = install,
    .destroy = destroy,
    .restored = restored,
};
