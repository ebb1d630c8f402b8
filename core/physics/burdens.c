// The solver passes an impulse through a body at a rate that goes with that body's mass, so a light one would be
// crushed under one that is far heavier. While a body is squeezed, the solver therefore takes it to be heavier.
//
// Forces stay as they are, so what is at rest bears the true weights. Only a body that is in contact, through any
// others, with something that does not give way is burdened, so free bodies keep their momentum. And it gets only a
// share of the mass of the heaviest among them, or one that is wedged between two walls would gain without end.

#include "physics/physics.h"

#define LEAST_RATIO 16.0F // of the heaviest to a body, up to which the solver needs no help
#define LEAST_LOAD 25.0F  // times its own mass, which a body bears unaided
#define GAIN 100.0F       // a load that is still growing has to be met before it has sunk in
#define FULL_RATIO 4.0F   // of the heaviest to a body that it burdens fully
#define FADING 0.9F       // in a tick. A mass that followed every swing of its load would pump it.
#define SUDDEN_FALL 4.0F
#define USUAL_GRAVITY 10.0F // turns a force into a load; how far things sink depends on the force alone

enum { MOST_LAYERS = 16 }; // of light bodies, between a heavy one and the ground

struct burden {
    float pressure; // the sum of its contacts' impulses
    vec3 push;      // the same, as vectors
    float heaviest; // of the bodies that it is in contact with, through any others
    bool is_backed; // whether one of those is not dynamic
    float relief;   // the share of their impulses that its contacts lose
};

static float impulse_of(const contact *each)
{
    return (each->impulses[0] + each->impulses[1]) + (each->impulses[2] + each->impulses[3]);
}

static void add_up_impulses(physics *self)
{
    self->burdens.count = 0;
    array_extend(&self->burdens, self->motions.count);
    ARRAY_EACH(&self->contacts.ordered, each) {
        struct burden *a = &self->burdens.items[(*each)->body_a];
        struct burden *b = &self->burdens.items[(*each)->body_b];
        float impulse = impulse_of(*each);
        a->pressure += impulse;
        b->pressure += impulse;
        a->push = along(a->push, (*each)->manifold.normal, -impulse);
        b->push = along(b->push, (*each)->manifold.normal, impulse);
    }
}

// The mass that a body asks for. Only the impulses that cancel are a load, and those come in twos.
static float wanted_mass(const physics *self, size_t index)
{
    const motion_record *motion = &self->motions.items[index];
    const struct burden *own = &self->burdens.items[index];
    float load = (own->pressure - length(own->push)) / (2 * self->solver.seconds * USUAL_GRAVITY);
    float last = COLUMN_GET(&self->mirror.records->columns[RECORD_BURDENED_MASS], float, motion->body->slot);
    return greater(GAIN * (load - LEAST_LOAD * motion->mass), FADING * last);
}

// Returns whether there was anything to tell.
static bool tell_neighbour(physics *self, uint32_t from, uint32_t to)
{
    const struct burden *own = &self->burdens.items[from];
    struct burden *other = &self->burdens.items[to];
    float mass = self->motions.items[from].mass;
    float heaviest = greater(greater(own->heaviest, mass), other->heaviest);
    bool is_backed = own->is_backed || mass == 0 || other->is_backed;
    if (self->motions.items[to].mass == 0 || (heaviest == other->heaviest && is_backed == other->is_backed)) {
        return false;
    }
    other->heaviest = heaviest;
    other->is_backed = is_backed;
    return true;
}

// Contacts count even while they do not push, or each rebound would end the burden and start it again.
static void survey_neighbours(physics *self)
{
    bool is_news = true;
    for (size_t layer = 0; layer < MOST_LAYERS && is_news; layer++) {
        is_news = false;
        ARRAY_EACH(&self->contacts.ordered, each) {
            is_news |= tell_neighbour(self, (*each)->body_a, (*each)->body_b);
            is_news |= tell_neighbour(self, (*each)->body_b, (*each)->body_a);
        }
    }
}

static void make_heavier(solver_body *body, float share)
{
    body->inverse_mass = times(body->inverse_mass, share);
    body->inverse_inertia_diagonal = times(body->inverse_inertia_diagonal, share);
    body->inverse_inertia_cross = times(body->inverse_inertia_cross, share);
    body->acceleration = times(body->acceleration, share);
    body->angular_acceleration = times(body->angular_acceleration, share);
}

// When a load is taken away, the impulses that bore it would fling the body off. Returns whether they must be cut.
static bool burden_body(physics *self, size_t index)
{
    const motion_record *motion = &self->motions.items[index];
    struct burden *own = &self->burdens.items[index];
    column *masses = &self->mirror.records->columns[RECORD_BURDENED_MASS];
    float last = COLUMN_GET(masses, float, motion->body->slot);
    float most = own->is_backed && own->heaviest > LEAST_RATIO * motion->mass ? own->heaviest / FULL_RATIO : 0;
    float mass = greater(lesser(wanted_mass(self, index), most), motion->mass);
    if (mass > motion->mass) {
        make_heavier(&self->solver.bodies.items[index], motion->mass / mass);
    }
    column_write_plain(masses, motion->body->slot, &(float){mass > motion->mass ? mass : 0}, sizeof mass);
    own->relief = last > SUDDEN_FALL * mass ? 1 - mass / last : 0;
    return own->relief > 0;
}

static void relieve(physics *self)
{
    ARRAY_EACH(&self->contacts.ordered, place) {
        contact *each = *place;
        float kept = 1 - greater(self->burdens.items[each->body_a].relief, self->burdens.items[each->body_b].relief);
        for (size_t i = 0; i < MANIFOLD_POINTS; i++) {
            each->impulses[i] *= kept;
        }
        each->friction_impulse = times(each->friction_impulse, kept);
        each->twist_impulse *= kept;
    }
}

// A short cut: unless this holds, the rest would change nothing.
static bool may_be_needed(const physics *self)
{
    float least = FLT_MAX;
    float most = 0;
    ARRAY_EACH(&self->motions, each) {
        least = each->mass > 0 ? lesser(each->mass, least) : least;
        most = greater(each->mass, most);
    }
    return most > LEAST_RATIO * least || self->mirror.records->columns[RECORD_BURDENED_MASS].page_limit > 0;
}

void burdens_apply(physics *self)
{
    if (!may_be_needed(self)) {
        return;
    }
    add_up_impulses(self);
    bool any_wanted = false;
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        float mass = self->motions.items[i].mass;
        any_wanted |= mass > 0 && wanted_mass(self, i) > mass;
    }
    if (any_wanted) {
        survey_neighbours(self);
    }
    bool any_relieved = false;
    for (size_t i = SOLVER_FIRST_BODY; i < self->motions.count; i++) {
        any_relieved |= self->motions.items[i].mass > 0 && burden_body(self, i);
    }
    if (any_relieved) {
        relieve(self);
    }
}
