// Numbers only rise, so the ring of answers is sorted and a resend is found by bisection.

#include "server/daemon/session.h"

#include "base/memory.h"

bool session_admit(session *memory, uint64_t seq)
{
    if (seq < memory->next_seq) {
        return false;
    }
    memory->next_seq = seq + 1;
    return true;
}

void session_remember(session *memory, uint64_t seq, const char *outcome)
{
    session_answer answer = {seq, memory_copy_text(outcome)};
    if (memory->answers.count < SESSION_KEPT_ANSWERS) {
        array_push(&memory->answers, answer);
        return;
    }
    free(memory->answers.items[memory->oldest].outcome);
    memory->answers.items[memory->oldest] = answer;
    memory->oldest = (memory->oldest + 1) % SESSION_KEPT_ANSWERS;
}

const char *session_recall(const session *memory, uint64_t seq)
{
    size_t low = 0;
    size_t high = memory->answers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const session_answer *answer = &memory->answers.items[(memory->oldest + middle) % SESSION_KEPT_ANSWERS];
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

void session_free(session *memory)
{
    ARRAY_EACH(&memory->answers, answer) {
        free(answer->outcome);
    }
    array_free(&memory->answers);
}
