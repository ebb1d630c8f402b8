// A file that holds one token or key, as a line of text.

#ifndef SERVER_SECRET_FILE_H
#define SERVER_SECRET_FILE_H

#include "server/cli/cli.h"

enum { SECRET_MAX_BYTES = 8192 };

// Reads the file that an option names, without the white space around its line. The caller frees `*secret`, which is
// left alone if the option was not given. No error quotes the contents.
bool secret_file_read(const cli_call *given, const char *option, char **secret, world_error *error);

#endif
