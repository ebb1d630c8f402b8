"""Presses Tab in real interactive shells, and compares the command lines that result.

    checks/completion.py PREFIX

PREFIX is where worldd is installed. Each shell finds its script there by itself, and then sources it from the program.
"""

import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

PATIENCE_SECONDS = 120

# What is typed after `worldd`, and the words that the program then gets. Nothing is ambiguous, since menus differ.
CASES = [
    ("ser\t", "serve"),
    ("--vers\t", "--version"),
    ("help conv\t", "help convert"),
    ("aren\t", "aren"),
    ("run --hel\t", "run --help"),
    ("run --fsyn\t", "run --fsyn"),
    ("serve --fsync al\t", "serve --fsync always"),
    ("serve --fsync=al\t", "serve --fsync=always"),
    ("run --log-level w\t", "run --log-level warning"),
    ("convert --format r\t", "convert --format rig"),
    ("token ada --role s\t", "token ada --role spectator"),
    ("watch --log=d\t", "watch --log=debug"),
    ("watch --log d\t", "watch --log d"),
    ("completion z\t", "completion zsh"),
    ("run aren\t", "run arena.json"),
    ("run arena.json aren\t", "run arena.json aren"),
    ("run --trace aren\t", "run --trace arena.json"),
    ("run --seed aren\t", "run --seed aren"),
    ("run --seed 1 aren\t", "run --seed 1 arena.json"),
    ("run --seed=1 aren\t", "run --seed=1 arena.json"),
    ("run -- aren\t", "run -- arena.json"),
    ("run --inputs aren\t", "run --inputs arena.json"),
    ("run --inputs=aren\t", "run --inputs=arena.json"),
    ("run --plugin a.so --plugin aren\t", "run --plugin a.so --plugin arena.json"),
    ("serve --listen localhost:0 aren\t", "serve --listen localhost:0 arena.json"),
    ("serve --resume aren\t", "serve --resume arena.json"),
    ("serve --resume=my\t", "serve '--resume=my match.replay'"),
    ("serve --data sav\tx", "serve --data saved/x"),
    ("serve --data=sav\tx", "serve --data=saved/x"),
    ("serve --data aren\t", "serve --data aren"),
    ("replay my\t", "replay 'my match.replay'"),
    ("replay sav\tfir\t", "replay saved/first.replay"),
    ("diff arena.json my\t", "diff arena.json 'my match.replay'"),
    ("check arena.json arena.json my\t", "check arena.json arena.json 'my match.replay'"),
    ("history my\\ match.replay aren\t", "history 'my match.replay' aren"),
    ("call aren\t", "call aren"),
]

# A shell's command, what it loads first, and the two ways to give it the script.
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile", "-i"], "PS1='@ready@'",
             "source /usr/share/bash-completion/bash_completion", "source <({program} completion bash)"),
    "zsh": (["zsh", "-f", "-i"], "PS1='@ready@'; autoload compinit",
            "fpath+=({prefix}/share/zsh/site-functions); compinit -u -D",
            "compinit -u -D; source <({program} completion zsh)"),
    "fish": (["fish", "--private", "-i"], "function fish_prompt; echo @ready@; end",
             "true", "{program} completion fish | source"),
}


class Terminal:
    def __init__(self, command: list[str], folder: Path, environment: dict[str, str]) -> None:
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            os.chdir(folder)
            os.execvpe(command[0], command, environment)

    def run(self, keys: str) -> list[str]:
        """Types a line that calls the stand-in, and returns its words once the shell reads keys again."""
        os.write(self.descriptor, f"{keys}\r".encode())
        seen = b""
        while not (found := re.search(rb"@words@(.*?)@end@.*@ready@", seen, re.DOTALL)):
            if not select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError(f"after {keys!r}, the terminal shows {seen!r}")
            seen += os.read(self.descriptor, 65536)
        return found[1].decode().split("|")[:-1]

    def close(self) -> None:
        os.kill(self.process, signal.SIGKILL)
        os.waitpid(self.process, 0)
        os.close(self.descriptor)


def cases_from_help(program: Path) -> list[tuple[str, str]]:
    """Every command and option that --help lists, less its last letter, unless another begins like that."""
    def listed(pattern: str, *words: str) -> list[str]:
        names = re.findall(pattern, subprocess.check_output([program, *words, "--help"], text=True), re.MULTILINE)
        return [name for name in names if sum(other.startswith(name[:-1]) for other in names + ["--help"]) == 1]

    cases = []
    for command in listed(r"^  ([a-z]+) "):
        cases.append((f"{command[:-1]}\t", command))
        cases += [(f"{command} {name[:-1]}\t", f"{command} {name}") for name in listed(r"^  (--[a-z-]+)", command)]
    assert len(cases) > 100, "the layout of --help has changed"
    return cases


def furnish(home: Path) -> None:
    # With the last two there, fish does not start to read every man page.
    for folder in "bin", "work/saved", ".local/share/fish/generated_completions", ".cache/fish/generated_completions":
        (home / folder).mkdir(parents=True)
    for file in "arena.json", "my match.replay", "saved/first.replay":
        (home / "work" / file).touch()
    (home / "bin/worldd").write_text("#!/bin/sh\nprintf @words@; printf '%s|' \"$@\"; echo @end@\n")
    (home / "bin/worldd").chmod(0o755)


def main() -> int:
    prefix = Path(sys.argv[1]).resolve()
    program = prefix / "bin/worldd"
    every_name = cases_from_help(program)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        furnish(home)
        for shell, (command, opening, installed, sourced) in SHELLS.items():
            for way, data, cases in (installed, prefix / "share", CASES + every_name), (sourced, home, CASES):
                environment = {"HOME": scratch, "PATH": f"{home}/bin:{os.environ['PATH']}", "TERM": "dumb",
                               "LANG": "C.UTF-8", "XDG_DATA_DIRS": f"{data}:/usr/share"}
                terminal = Terminal(command, home / "work", environment)
                loading = way.format(program=shlex.quote(str(program)), prefix=shlex.quote(str(prefix)))
                terminal.run(f"{opening}; {loading}; worldd")
                for keys, expected in cases:
                    # Some shells add the = of an option that takes a value.
                    words = [word.removesuffix("=") for word in terminal.run(f"worldd {keys}")]
                    if words != shlex.split(expected):
                        print(f"{shell}, after `{loading}`: {keys!r} gave {words}, not {expected!r}", file=sys.stderr)
                        failures += 1
                terminal.close()
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
