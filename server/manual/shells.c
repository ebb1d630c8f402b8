#include "server/manual/shells.h"

#include "base/text.h"

void shells_print_choices(const char *choices)
{
    for (; *choices != 0; choices++) {
        putchar(*choices == '|' ? ' ' : *choices);
    }
}

void shells_print_hint(const char *description, void (*escape)(char character))
{
    for (const char *at = text_or_empty(description); *at != 0; at++) {
        if (at[0] == '.' && (at[1] == ' ' || at[1] == 0)) {
            return;
        }
        escape(*at);
    }
}
