// The caller takes no further request meanwhile, so the call's params and id stay where they are.

#include "server/rooms/petition.h"

#include "base/memory.h"
#include "server/daemon/caller.h"
#include "server/rooms/roster.h"

static void arrive(void *context)
{
    petition *asked = context;
    asked->hear(asked);
}

static void free_petition(petition *asked)
{
    world_writer_free(&asked->result);
    free(asked);
}

// A proxy would send the whole of a batch again, and part of it may have run.
static void decline(const call *asked)
{
    if (asked->from->link != NULL && !asked->envelope.in_batch) {
        connection_decline(asked->from->link);
    }
}

host_outcome petition_send(const host_invocation *invoked, void (*hear)(petition *asked))
{
    worker *origin = invoked->room->def.worker;
    petition *asked = memory_allocate(sizeof *asked);
    *asked = (petition){.roster = origin->roster,
                        .params = invoked->call->request.params,
                        .call = *invoked->call,
                        .origin = origin,
                        .hear = hear};
    world_write_object(&asked->result, NULL);
    if (origin->stopping || !hub_post(&origin->roster->home->hub, (hub_errand){arrive, asked})) {
        free_petition(asked);
        *invoked->error = roster_stopping;
        return HOST_FAILED;
    }
    origin->petitions++;
    invoked->call->from->awaits_run = true;
    return HOST_LATER;
}

static void come_back(void *context)
{
    petition *asked = context;
    room *place = asked->call.from->room;
    if (asked->wants_seal && !room_is_lobby(place)) {
        audience_write_seal(&asked->result, world_tick(place->world), place->hash);
    }
    world_write_end(&asked->result);
    if (asked->declined) {
        decline(&asked->call);
    }
    queue_answer(&place->queue, &asked->call, world_writer_value(&asked->result),
                 asked->error.reason != WORLD_OK ? &asked->error : NULL);
    ledger_commit(&place->ledger);
    caller_note_run_over(asked->call.from);
    worker_note_petition_over(asked->origin);
    free_petition(asked);
}

void petition_answer(petition *asked, const world_error *error)
{
    if (error != NULL) {
        asked->error = *error;
    }
    worker_post(asked->origin, come_back, asked);
}
