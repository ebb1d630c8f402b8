// physics:contact. Two colliders begin once and end once, however many contacts a mesh gives them.

#include "physics/physics.h"

void contacts_report_end(contact_set *self, uint32_t row)
{
    column *fields = self->rows->columns;
    if (COLUMN_GET(&fields[CONTACT_REPORTED], bool, row)) {
        array_push(&self->reports, (contact_report){.a = COLUMN_GET(&fields[CONTACT_A], world_entity, row),
                                                    .b = COLUMN_GET(&fields[CONTACT_B], world_entity, row),
                                                    .point = COLUMN_GET(&fields[CONTACT_POINT], vec3, row),
                                                    .normal = COLUMN_GET(&fields[CONTACT_NORMAL], vec3, row)});
        COLUMN_EDIT(&fields[CONTACT_REPORTED], bool, row) = false;
    }
}

// The middle of the nearest points.
static vec3 point_of(const contact *each, float nearest)
{
    vec3 sum = {0};
    float count = 0;
    for (size_t i = 0; i < each->manifold.count; i++) {
        if (each->manifold.points[i].separation <= nearest + SHAPE_SLOP) {
            sum = plus(sum, each->manifold.points[i].position);
            count++;
        }
    }
    return along(each->a->solids[SOLID_COLLIDER].place.origin, sum, 1 / count);
}

static bool is_part_of(const contact *each, const contact *first)
{
    return each->a == first->a && each->b == first->b && each->row != NO_ROW;
}

// Tells of the part that pushed hardest, and of the impulse of all. Returns the least separation. The rows cannot say
// which parts there are: a mesh that has become another shape leaves some behind until the two part.
static float summarise(const contact_set *set, const contact *first, contact_report *report)
{
    float least = FLT_MAX;
    float hardest = -1;
    const contact *end = set->found.items + set->found.count;
    for (const contact *each = first; each < end && is_part_of(each, first); each++) {
        float nearest = FLT_MAX;
        for (size_t i = 0; i < each->manifold.count; i++) {
            nearest = lesser(nearest, each->manifold.points[i].separation);
        }
        least = lesser(least, nearest);
        report->impulse += each->total_impulse;
        if (each->total_impulse > hardest) {
            hardest = each->total_impulse;
            report->point = finite_vector(point_of(each, nearest));
            report->normal = finite_vector(each->manifold.normal);
        }
    }
    return least;
}

// It takes a wider gap to end than to begin, so that a resting contact does not flicker.
static void report_change(contact_set *set, const contact *each)
{
    column *fields = set->rows->columns;
    bool was_touching = COLUMN_GET(&fields[CONTACT_REPORTED], bool, each->row);
    contact_report report = {each->a->id, each->b->id, .begins = true};
    float gap = summarise(set, each, &report);
    if (!(report.impulse > 0 || gap <= (was_touching ? 2 * SHAPE_SLOP : 0))) {
        contacts_report_end(set, each->row);
        return;
    }
    column_write(&fields[CONTACT_POINT], each->row, &report.point);
    column_write(&fields[CONTACT_NORMAL], each->row, &report.normal);
    if (!was_touching) {
        COLUMN_EDIT(&fields[CONTACT_REPORTED], bool, each->row) = true;
        array_push(&set->reports, report);
    }
}

void contacts_report_changes(physics *self)
{
    contact_set *set = &self->contacts;
    bool any_reported = set->rows->columns[CONTACT_REPORTED].page_limit > 0;
    if (!any_reported && !set->any_reports) {
        return;
    }
    ARRAY_EACH(&set->ordered, place) {
        const contact *each = *place;
        if (each->part == 0 && (each->a->reports || each->b->reports)) {
            report_change(set, each);
        } else if (any_reported) {
            contacts_report_end(set, each->row);
        }
    }
}

static const world_field contact_data[] = {
    {"phase", WORLD_ENUM, "Each beginning has one end.", .choices = (const char *const[]){"begin", "end", NULL},
     .required = true},
    {"a", WORLD_ENTITY, "One collider's entity.", .required = true},
    {"b", WORLD_ENTITY, "The other's.", .required = true},
    {"point", WORLD_VEC3, "In the world; at the end, as it last was.", .required = true},
    {"normal", WORLD_VEC3, "In the world, from `a` towards `b`; at the end, as it last was.", .required = true},
    {"impulse", WORLD_F32, "Along the normal, in newton seconds, in the tick of the beginning; 0 at the end.",
     .required = true},
};

const event_def contact_event = {"physics:contact",
                                 "Two colliders begin or cease to touch, and one has `reportContacts`.",
                                 WORLD_FIELDS(contact_data)};

void contacts_emit(physics *self)
{
    ARRAY_EACH(&self->contacts.reports, report) {
        world_writer data = {0};
        if (events_begin(self->world, &contact_event, &data)) {
            world_write_text(&data, "phase", report->begins ? "begin" : "end");
            world_write_id(&data, "a", report->a);
            world_write_id(&data, "b", report->b);
            write_vector(&data, "point", report->point);
            write_vector(&data, "normal", report->normal);
            world_write_float(&data, "impulse", report->impulse);
            events_finish(self->world, &contact_event, &data);
        }
    }
    self->contacts.reports.count = 0;
}
