// `worldd completion`: prints a shell's script.

#include "server/commands.h"

#include "base/text.h"
#include "server/manual/shells.h"

static int completion(const cli_call *call)
{
    if (text_equal(call->arguments[0], "bash")) {
        bash_print_completion(commands_in_order);
    } else if (text_equal(call->arguments[0], "zsh")) {
        zsh_print_completion(commands_in_order);
    } else {
        fish_print_completion(commands_in_order);
    }
    return CLI_SUCCESS;
}

const cli_command completion_command = {
    .name = "completion",
    .summary = "Prints a script with which a shell completes these commands.",
    .description = "`meson install` puts all three where the shells find them. Otherwise, add a line to the shell's "
                   "start-up file; in zsh, after `compinit`.",
    .examples = "source <(worldd completion bash)\n"
                "source <(worldd completion zsh)\n"
                "worldd completion fish | source",
    .arguments = {{.name = "bash|zsh|fish", .description = "The shell."}},
    .run = completion,
};
