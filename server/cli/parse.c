// Turns the words of a command line, and then the environment, into a call. Options and arguments mix in any order.

#include "server/cli/cli.h"

#include "base/text.h"

static const cli_option *find_option(const cli_command *command, const char *word, world_error *error)
{
    size_t dashes = strspn(word, "-");
    int size = (int)strcspn(word, "=");
    char name[80];
    snprintf(name, sizeof name, "%.*s", size - (int)dashes, word + dashes);

    text_guess guess = {.wanted = name};
    text_guess_offer(&guess, "help");
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        const cli_option *option = cli_option_at(command, i);
        if (dashes == 2 && text_equal(option->name, name)) {
            return option;
        }
        text_guess_offer(&guess, option->name);
    }
    world_error_set(error, WORLD_INVALID, "%s has no option %.*s", command->name, size < 80 ? size : 80, word);
    if (guess.nearest != NULL) {
        snprintf(name, sizeof name, "--%s", guess.nearest);
        text_guess_suggest(&(text_guess){.nearest = name}, error);
    }
    return NULL;
}

// Moves `words` on if the value is the next word.
static bool take_option(cli_call *call, char *const **words, world_error *error)
{
    const char *word = (*words)[0];
    const char *next = (*words)[1];
    const cli_option *option = find_option(call->command, word, error);
    if (option == NULL) {
        return false;
    }
    if (!option->repeatable && cli_given(call, option->name)) {
        return world_error_set(error, WORLD_INVALID, "--%s is given twice", option->name);
    }
    const char *equals = strchr(word, '=');
    const char *value = equals != NULL ? equals + 1 : NULL;
    if (option->value == NULL && value != NULL) {
        return world_error_set(error, WORLD_INVALID, "--%s takes no value", option->name);
    }
    bool needs_value = option->value != NULL && !option->optional_value;
    if (needs_value && value == NULL && next != NULL && strncmp(next, "--", 2) != 0) {
        value = next;
        ++*words;
    }
    if (value != NULL ? value[0] == 0 : needs_value) {
        return world_error_set(error, WORLD_INVALID, "--%s needs a value: --%s=%s", option->name, option->name,
                               option->value);
    }
    array_push(&call->settings, (cli_setting){.option = option, .value = value});
    return true;
}

static bool take_argument(cli_call *call, const char *word, world_error *error)
{
    for (size_t i = 0; i < cli_argument_count(call->command); i++) {
        bool repeats = call->command->arguments[i].repeatable;
        if (repeats) {
            array_push(&call->repeats, word);
        }
        if (call->arguments[i] == NULL || repeats) {
            call->arguments[i] = word;
            return true;
        }
    }
    return world_error_set(error, WORLD_INVALID, "unexpected argument \"%.200s\"", word);
}

static bool take_variable(cli_call *call, const cli_option *option, world_error *error)
{
    cli_variable variable = cli_variable_of(option);
    const char *value = getenv(variable.name);
    bool is_switch = option->value == NULL || option->optional_value;
    if (value == NULL || value[0] == 0 || (is_switch && cli_is_among(value, "0|false|no|off"))) {
        return true;
    }
    if (is_switch && cli_is_among(value, "1|true|yes|on")) {
        value = NULL;
    } else if (option->value == NULL) {
        return world_error_set(error, WORLD_INVALID, "%s: expected 1, 0, true or false, not \"%.100s\"", variable.name,
                               value);
    }
    array_push(&call->settings, (cli_setting){.option = option, .value = value, .from_environment = true});
    return true;
}

static bool take_environment(cli_call *call, world_error *error)
{
    for (size_t i = 0; cli_option_at(call->command, i) != NULL; i++) {
        const cli_option *option = cli_option_at(call->command, i);
        bool wanted = (call->command->environment || option->environment) && !cli_given(call, option->name);
        if (wanted && !take_variable(call, option, error)) {
            return false;
        }
    }
    return true;
}

// `value` is what the declaration calls it, and `word` what was given, if anything.
static bool check_choice(const char *value, const char *word, world_error *error)
{
    if (word == NULL || cli_kind_of(value) != CLI_CHOICE || cli_is_among(word, value)) {
        return true;
    }
    world_buffer list = {0};
    for (const char *at = value; *at != 0; at++) {
        if (*at == '|') {
            world_buffer_print(&list, "%s", at == strrchr(value, '|') ? " or " : ", ");
        } else {
            world_buffer_append(&list, at, 1);
        }
    }
    world_error_set(error, WORLD_INVALID, "expected %s, not \"%.100s\"", world_buffer_text(&list), word);
    world_buffer_free(&list);
    return false;
}

static bool check_arguments(const cli_call *call, world_error *error)
{
    for (size_t i = 0; i < cli_argument_count(call->command); i++) {
        const cli_argument *argument = &call->command->arguments[i];
        if (!argument->optional && call->arguments[i] == NULL) {
            return world_error_set(error, WORLD_INVALID, "%s needs %s", call->command->name, argument->name);
        }
        if (!check_choice(argument->name, call->arguments[i], error)) {
            return world_error_at(error, "%s", call->command->name);
        }
    }
    return true;
}

static bool check_settings(const cli_call *call, world_error *error)
{
    ARRAY_EACH(&call->settings, setting) {
        if (!check_choice(setting->option->value, setting->value, error)) {
            return cli_blame(call, setting->option->name, error);
        }
    }
    return true;
}

static bool asks_for_help(char *const *words)
{
    for (; *words != NULL && !text_equal(*words, "--"); words++) {
        if (text_equal(*words, "--help") || text_equal(*words, "-h")) {
            return true;
        }
    }
    return false;
}

bool cli_parse(const cli_command *command, char *const *words, cli_call *call, world_error *error)
{
    *call = (cli_call){.command = command, .wants_help = asks_for_help(words)};
    if (call->wants_help) {
        return true;
    }
    for (bool options_ended = false; *words != NULL; words++) {
        const char *word = *words;
        bool is_option = !options_ended && word[0] == '-' && word[1] != 0;
        if (is_option && text_equal(word, "--")) {
            options_ended = true;
        } else if (is_option ? !take_option(call, &words, error) : !take_argument(call, word, error)) {
            return false;
        }
    }
    return check_arguments(call, error) && take_environment(call, error) && check_settings(call, error);
}

void cli_call_free(cli_call *call)
{
    array_free(&call->settings);
    array_free(&call->repeats);
}
