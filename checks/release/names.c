// Names that libworld also uses inside. A program that links it statically must be free to have its own.

int arena_free = 1;
int file_read_text = 2;
int memory_zeroed = 3;
