"""Asks a built worldd what it declares, for scripts/pin-interface and scripts/write-reference."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("WORLDD_")}


def read_arguments(usage: str | None) -> tuple[Path, bool]:
    """The build's folder, and whether --update was given."""
    folders = [argument for argument in sys.argv[1:] if argument != "--update"]
    if len(folders) != 1 or not Path(folders[0], "worldd").is_file():
        sys.exit(usage)
    return Path(folders[0]).resolve(), "--update" in sys.argv


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT).stdout


def ask(program: Path, arguments: list[str], method: str) -> Any:
    command = [str(program), *arguments, "--listen=127.0.0.1:0", "--log-level=error"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as daemon:
        try:
            assert daemon.stdout is not None
            port = int(daemon.stdout.readline().rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as replies:
                link.sendall(json.dumps({"id": 1, "method": method}).encode() + b"\n")
                return json.loads(replies.readline())["result"]
        finally:
            daemon.terminate()


def declarations(program: Path) -> dict[str, list[Any]]:
    """The lists of `schemas`, with the methods of a live world as "live" and of a hosted recording as "replay"."""
    live = ["serve", "--no-record"]
    with tempfile.TemporaryDirectory() as scratch:
        output(program, "run", "--ticks=1", f"--record={scratch}/empty.replay")
        replay = ask(program, ["replay", f"{scratch}/empty.replay", "--serve"], "commands")["commands"]
    return {"live": ask(program, live, "commands")["commands"], "replay": replay, **ask(program, live, "schemas")}
