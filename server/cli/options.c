// Reads the options of a parsed call. A number is the whole word or an error: no units, spaces or hexadecimal.

#include "server/cli/cli.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"

static const cli_setting *find_setting(const cli_call *call, const char *name, size_t index)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        const cli_setting *setting = &call->settings.items[i];
        if (text_equal(setting->option->name, name) && index-- == 0) {
            return setting;
        }
    }
    return NULL;
}

bool cli_given(const cli_call *call, const char *name)
{
    return find_setting(call, name, 0) != NULL;
}

const char *cli_text_at(const cli_call *call, const char *name, size_t index)
{
    const cli_setting *setting = find_setting(call, name, index);
    return setting != NULL ? setting->value : NULL;
}

const char *cli_text(const cli_call *call, const char *name)
{
    const char *value = cli_text_at(call, name, 0);
    for (size_t i = 0; value == NULL && cli_option_at(call->command, i) != NULL; i++) {
        const cli_option *option = cli_option_at(call->command, i);
        if (text_equal(option->name, name)) {
            return option->initial;
        }
    }
    return value;
}

bool cli_blame(const cli_call *call, const char *name, world_error *error)
{
    const cli_setting *setting = find_setting(call, name, 0);
    if (setting != NULL && setting->from_environment) {
        cli_variable variable = cli_variable_of(setting->option);
        return world_error_at(error, "%s", variable.name);
    }
    return world_error_at(error, "--%s", name);
}

bool cli_refuse_given(const cli_call *call, const char *const *names, const char *why, world_error *error)
{
    for (; *names != NULL; names++) {
        if (cli_given(call, *names)) {
            world_error_set(error, WORLD_INVALID, "%s", why);
            return cli_blame(call, *names, error);
        }
    }
    return true;
}

static bool consists_of(const char *text, const char *characters)
{
    return text[0] != 0 && text[strspn(text, characters)] == 0;
}

bool cli_integer(const cli_call *call, const char *name, uint64_t min, uint64_t max, uint64_t *result,
                 world_error *error)
{
    const char *text = cli_text(call, name);
    if (text == NULL) {
        return true;
    }
    errno = 0;
    uint64_t number = strtoull(text, NULL, 10);
    if (errno != 0 || !consists_of(text, "0123456789") || number < min || number > max) {
        world_error_set(error, WORLD_INVALID, "expected a whole number from %" PRIu64 " to %" PRIu64 ", not \"%.100s\"",
                        min, max, text);
        return cli_blame(call, name, error);
    }
    *result = number;
    return true;
}

bool cli_number(const cli_call *call, const char *name, double min, double max, double *result, world_error *error)
{
    const char *text = cli_text(call, name);
    if (text == NULL) {
        return true;
    }
    char *end;
    double number = strtod(text, &end);
    if (*end != 0 || !consists_of(text, "0123456789+-.eE") || number < min || number > max) {
        world_error_set(error, WORLD_INVALID, "expected a number from %.16g to %.16g, not \"%.100s\"", min, max, text);
        return cli_blame(call, name, error);
    }
    *result = number;
    return true;
}

bool cli_chose(const cli_call *call, const char *name, const char *choice)
{
    return text_equal(text_or_empty(cli_text(call, name)), choice);
}
