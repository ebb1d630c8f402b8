#include <stdio.h>

int main(void)
{
    puts("worldd " WORLD_VERSION);
    return 0;
}
