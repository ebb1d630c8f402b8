// One tick of physics.

#include "physics/physics.h"

static void begin(physics *self)
{
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        node *body = self->motions.items[i].body;
        body->motion = SOLVER_GROUND;
        if (!body->is_awake) {
            EACH_NODE(&self->mirror, &body->parts, part) {
                solids_reach(&self->mirror, part, 0, (vec3){0});
            }
        }
    }
    self->motions.count = self->contacts.found.count = self->contacts.ordered.count = 0;
    self->contacts.any_reports = false;
    array_extend(&self->motions, SOLVER_FIRST_BODY);
    solver_begin(&self->solver, world_rate(self->world));
}

// A body that is touched wakes its island, whose own contacts are needed in this same tick.
static void find_contacts(physics *self)
{
    size_t done = 0;
    size_t rounds = 0;
    do {
        rounds++;
        bodies_enter(self);
        pairs_update(self);
        done = contacts_collide(self, done);
    } while (self->mirror.lists[LIST_ROUSED].count > 0);
    if (rounds > 1) {
        contacts_attach(self);
    }
    contacts_order(self);
}

static void solve(physics *self)
{
    solver *work = &self->solver;
    burdens_apply(self);
    solver_colour(work, self->contacts.ordered.items, self->contacts.ordered.count);
    work->kernels->prepare(work);
    joints_prepare(self);
    for (uint32_t i = 0; i < work->substeps; i++) {
        solver_accelerate(work, i == 0);
        joints_warm_start(&self->joints, work);
        if (i == 0) {
            work->kernels->warm_start(work);
        }
        joints_push(&self->joints, work);
        work->kernels->push(work);
        solver_move(work);
        joints_relax(&self->joints, work);
        work->kernels->relax(work);
    }
    if (work->any_bounce) {
        work->kernels->bounce(work);
    }
    work->kernels->store(work);
    joints_store(self);
}

static void settle(physics *self)
{
    if (sleep_count(self)) {
        ARRAY_EACH(&self->contacts.ordered, each) {
            sleep_link(self, (*each)->body_a, (*each)->body_b);
        }
        joints_link_islands(self);
        sleep_settle(self);
    }
}

void physics_step(world *w, const world_self *service)
{
    physics *self = service->context;
    mirror *view = &self->mirror;
    mirror_refresh(view);
    shapes_release_checked(&view->shapes);
    size_t joint_count = self->joints.components->count + self->joints.links->count;
    if (view->followed_count + view->records->count + self->contacts.rows->count + joint_count == 0) {
        return;
    }
    self->dt = service->dt;
    self->step_count++;
    begin(self);
    kinematics_drive(self);
    characters_mount(self);
    contacts_catch_up(self);
    joints_notice(self);
    sleep_reconcile(self);
    joints_reconcile(self);
    find_contacts(self);
    if (view->awake.count > 0) {
        solve(self);
        continuous_clamp(self);
        contacts_store(self);
        contacts_report_changes(self);
        bodies_store(self);
        settle(self);
    }
    characters_step(self);
    zones_trace(self);
    contacts_emit(self);
    characters_emit(self);
}
