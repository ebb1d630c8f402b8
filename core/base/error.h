// For functions that take a format and pass it on to an error.

#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>
#include <world/error.h>

__attribute__((format(printf, 3, 0))) void error_set_from(world_error *error, world_reason reason, const char *format,
                                                          va_list arguments);

#endif
