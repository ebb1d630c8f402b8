// Numbers only rise, so the answers are sorted and a resend is found by bisection.

#include "server/sessions/session.h"

#include <string.h>

#include "base/memory.h"

session *session_create(uint64_t number, const char *player)
{
    session *memory = memory_allocate(sizeof *memory);
    *memory = (session){.number = number, .player = player != NULL ? memory_copy_text(player) : NULL, .holders = 1};
    return memory;
}

session *session_hold(session *memory)
{
    memory->holders++;
    return memory;
}

void session_release(session *memory)
{
    if (--memory->holders > 0) {
        return;
    }
    for (size_t i = memory->oldest; i < memory->answers.count; i++) {
        free(memory->answers.items[i].outcome);
    }
    array_free(&memory->answers);
    array_free(&memory->ahead);
    free(memory->player);
    free(memory);
}

bool session_admit(session *memory, uint64_t seq)
{
    if (seq < memory->next_seq) {
        return false;
    }
    memory->next_seq = seq + 1;
    return true;
}

size_t session_max_answers(const session *memory)
{
    return memory->player != NULL ? SESSION_PLAYER_ANSWERS : SESSION_ADMIN_ANSWERS;
}

static bool remembers_too_much(const session *memory)
{
    size_t count = memory->answers.count - memory->oldest;
    size_t max_bytes = memory->player != NULL ? SESSION_PLAYER_BYTES : SESSION_ADMIN_BYTES;
    return count > session_max_answers(memory) || (count > 1 && memory->answer_bytes > max_bytes);
}

void session_remember(session *memory, uint64_t seq, const char *outcome)
{
    array_push(&memory->answers, (session_answer){seq, memory_copy_text(outcome)});
    memory->answer_bytes += strlen(outcome);
    while (remembers_too_much(memory)) {
        char *forgotten = memory->answers.items[memory->oldest++].outcome;
        memory->answer_bytes -= strlen(forgotten);
        free(forgotten);
    }
    size_t kept = memory->answers.count - memory->oldest;
    if (memory->oldest >= kept) {
        memcpy(memory->answers.items, memory->answers.items + memory->oldest, kept * sizeof(session_answer));
        memory->answers.count = kept;
        memory->oldest = 0;
    }
}

const char *session_recall(const session *memory, uint64_t seq)
{
    size_t low = memory->oldest;
    size_t high = memory->answers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const session_answer *answer = &memory->answers.items[middle];
        if (answer->seq == seq) {
            return answer->outcome;
        }
        if (answer->seq < seq) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

stream_input session_last_applied(session *memory, uint64_t sealed_tick)
{
    while (memory->ahead.count > 0 && memory->ahead.items[0].tick <= sealed_tick) {
        memory->applied = memory->ahead.items[0];
        array_remove(&memory->ahead, 0);
    }
    return memory->applied;
}

void session_note_write(session *memory, stream_input write, uint64_t sealed_tick)
{
    session_last_applied(memory, sealed_tick);
    size_t count = memory->ahead.count;
    if (count > 0 && write.tick <= memory->ahead.items[count - 1].tick) {
        memory->ahead.items[count - 1].seq = write.seq;
    } else if (write.tick > sealed_tick + 1) {
        array_push(&memory->ahead, write);
    } else {
        memory->applied = write;
    }
}

void session_note_request(session *memory, const world_request *write, world_value result, uint64_t sealed_tick)
{
    world_value asked = strcmp(write->method, "input") == 0 ? world_value_get(result, "tick") : (world_value){0};
    uint64_t tick = asked.bytes != NULL ? (uint64_t)world_value_number(asked) : sealed_tick + 1;
    session_note_write(memory, (stream_input){true, write->seq, tick}, sealed_tick);
}
