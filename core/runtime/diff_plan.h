// The columns of two snapshots, paired by name and gathered into schemas, in the order in which they are compared.
// It goes by the columns' names, since a snapshot can hold a schema that no world declares any more.

#ifndef RUNTIME_DIFF_PLAN_H
#define RUNTIME_DIFF_PLAN_H

#include "store/snapshot.h"

enum { SIDES = 2 };

typedef enum diff_rank { RANK_ENTITIES, RANK_COMPONENT, RANK_BEHAVIOUR, RANK_TABLE, RANK_PRIVATE } diff_rank;

typedef struct diff_column {
    const frozen_column *sides[SIDES];
    const char *name; // after the schema's
    world_type type;
    const world_field *field; // NULL unless the world declares it
    const element *initial;   // likewise
} diff_column;

typedef struct diff_schema {
    const char *name;
    const char *behaviour; // the kind whose table it is, or NULL
    diff_rank rank;
    bool is_component, free_form;
    diff_column present, generation, freed;
    ARRAY(diff_column) fields; // by name
} diff_schema;

typedef struct diff_plan {
    ARRAY(diff_schema) schemas; // the entities first, even if there are none
    arena names;
} diff_plan;

void diff_plan_make(diff_plan *plan, const store *definitions, const world_snapshot *a, const world_snapshot *b);
void diff_plan_free(diff_plan *plan);

#endif
