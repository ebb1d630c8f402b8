// Completion for bash 4 or later, with or without the bash-completion package: a table, and a function that reads it.

#include "server/manual/shells.h"

static const char opening[] =
    "# Completion of worldd for bash, from `worldd completion bash`.\n"
    "\n"
    "# What a command's arguments and options take: @text, @file, @folder, or the choices. A flag takes nothing.\n"
    "_worldd_describe() {\n"
    "    case $1 in\n";

static const char closing[] =
    "    esac\n"
    "}\n"
    "\n"
    "# Bash splits words at = and :, so those with no space between are joined again. The last ends at the cursor.\n"
    "_worldd_split() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} piece i\n"
    "    for ((i = 0; i <= COMP_CWORD; i++)); do\n"
    "        [[ $i != 0 && $line != [[:space:]]* ]] || words+=('')\n"
    "        line=${line#\"${line%%[![:space:]]*}\"}\n"
    "        piece=${line:0:${#COMP_WORDS[i]}}\n"
    "        words[${#words[@]} - 1]+=$piece\n"
    "        line=${line:${#piece}}\n"
    "    done\n"
    "}\n"
    "\n"
    "_worldd() {\n"
    "    local words=() arguments=() rest='' word kind='' ended='' position=0\n"
    "    local -A options=([--help]='') optional=()\n"
    "    _worldd_split\n"
    "    local last=$((${#words[@]} - 1))\n"
    "    if ((last == 1)); then\n"
    "        _worldd_describe help\n"
    "        options[--version]=''\n"
    "    else\n"
    "        _worldd_describe \"${words[1]}\"\n"
    "        for word in \"${words[@]:2:last-2}\"; do\n"
    "            if [[ $kind ]]; then\n"
    "                kind=''\n"
    "            elif [[ $ended || $word != -?* ]]; then\n"
    "                position=$((position + 1))\n"
    "            elif [[ $word == -- ]]; then\n"
    "                ended=yes\n"
    "            else\n"
    "                kind=${options[$word]-}\n"
    "            fi\n"
    "        done\n"
    "    fi\n"
    "    word=${words[last]}\n"
    "    if [[ ! $kind && ! $ended && $word == --*=* ]]; then\n"
    "        kind=${optional[${word%%=*}]-${options[${word%%=*}]-}}\n"
    "    elif [[ ! $kind && ! $ended && $word == -* ]]; then\n"
    "        kind=${!options[*]}\n"
    "    elif [[ ! $kind ]]; then\n"
    "        kind=${arguments[position]-$rest}\n"
    "    fi\n"
    "    COMPREPLY=()\n"
    "    case $kind in\n"
    "    @file) compopt -o default ;;\n"
    "    @folder) compopt -o dirnames ;;\n"
    "    @text) ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$kind\" -- \"$2\") ;;\n"
    "    esac\n"
    "}\n"
    "\n"
    "complete -F _worldd worldd\n";

static void print_kind(cli_kind kind, const char *value)
{
    static const char *const names[] = {
        [CLI_FLAG] = "", [CLI_TEXT] = "@text", [CLI_FILE] = "@file", [CLI_FOLDER] = "@folder"};
    putchar('\'');
    if (kind == CLI_CHOICE) {
        shells_print_choices(value);
    } else {
        fputs(names[kind], stdout);
    }
    puts("'");
}

static void print_command(const cli_command *command)
{
    printf("    %s)\n", command->name);
    for (size_t i = 0; i < cli_argument_count(command); i++) {
        const cli_argument *argument = &command->arguments[i];
        printf(argument->repeatable ? "        rest=" : "        arguments[%zu]=", i);
        print_kind(cli_kind_of_argument(argument), argument->name);
    }
    for (size_t i = 0; cli_option_at(command, i) != NULL; i++) {
        const cli_option *option = cli_option_at(command, i);
        printf("        options[--%s]=", option->name);
        if (option->optional_value) {
            printf("'' optional[--%s]=", option->name);
        }
        print_kind(cli_kind_of(option->value), option->value);
    }
    puts("        ;;");
}

void bash_print_completion(const cli_command *const *commands)
{
    fputs(opening, stdout);
    for (size_t i = 0; commands[i] != NULL; i++) {
        print_command(commands[i]);
    }
    fputs("    help)\n        arguments[0]='help", stdout);
    for (size_t i = 0; commands[i] != NULL; i++) {
        printf(" %s", commands[i]->name);
    }
    puts("'\n        ;;");
    fputs(closing, stdout);
}
