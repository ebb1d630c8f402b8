// What a session remembers, and what it forgets.

#include <criterion/criterion.h>
#include <stdio.h>

#include "server/sessions/session.h"

Test(session, the_latest_answers_are_kept_and_no_number_is_admitted_twice)
{
    enum { WRITES = SESSION_ADMIN_ANSWERS + 100 };
    session *memory = session_create(1, NULL);
    char outcome[16];
    bool right = true;
    for (unsigned i = 0; i < WRITES; i++) {
        snprintf(outcome, sizeof outcome, "%u", i);
        right = right && session_admit(memory, 2 * i) && !session_admit(memory, 2 * i);
        session_remember(memory, 2 * i, outcome);
    }
    for (unsigned i = 0; i < WRITES; i++) {
        const char *found = session_recall(memory, 2 * i);
        right = right && (i < 100 ? found == NULL : found != NULL && strtoul(found, NULL, 10) == i);
        right = right && session_recall(memory, 2 * i + 1) == NULL;
    }
    cr_assert(right);
    cr_assert_not(session_admit(memory, 0));
    session_release(memory);
}
