"""What the campaigns share: a daemon on a loopback port, and a client of it."""

import json
import os
import random
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

PATIENCE_SECONDS = 120

Json = dict[str, Any]


class Broken(Exception):
    """A promise was not kept."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Broken(complaint)


def await_that(condition: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting until {what}")
        time.sleep(0.005)


@dataclass
class Setting:
    program: Path
    disk_library: Path
    rounds: int
    dice: random.Random

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.program, *arguments], capture_output=True, text=True, timeout=10 * PATIENCE_SECONDS)
        require(done.returncode == 0, f"worldd {arguments[0]} ended with {done.returncode}: {done.stderr}")
        return done.stdout


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="worldd-soak-") as folder:
        yield Path(folder).resolve()


class Daemon:
    """`worldd serve --resume --paused`, killed on leaving a `with`. Its log is added to any complaint from inside."""

    def __init__(self, setting: Setting, data: Path, options: Sequence[str],
                 environment: Mapping[str, str] | None = None) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WORLDD_")}
        inherited["ASAN_OPTIONS"] = inherited.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        self.log = TemporaryFile()
        self.process = subprocess.Popen(
            [str(setting.program), "serve", "--listen=127.0.0.1:0", "--resume", "--paused", f"--data={data}", *options],
            stdout=subprocess.PIPE, stderr=self.log, env={**inherited, **(environment or {})})
        self.port = 0

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, kind: object, problem: BaseException | None, trace: object) -> None:
        self.process.kill()
        self.process.communicate()
        with self.log:
            if isinstance(problem, Broken):
                self.log.seek(0)
                raise Broken(f"{problem}\n{self.log.read().decode(errors='replace')[-4000:]}") from None

    def connect(self, world: str = "main") -> "Client":
        if self.port == 0:
            assert self.process.stdout is not None
            require(select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "the daemon hangs as it starts")
            line = self.process.stdout.readline()
            require(line.startswith(b"listening on"), "the daemon did not start")
            self.port = int(line.rsplit(b":", 1)[1])
        client = Client(self.port)
        if world != "main":
            client.call("hello", {"world": world})
        return client

    def stop(self, number: signal.Signals) -> int:
        require(self.process.poll() is None, f"the daemon ended by itself, with {self.process.returncode}")
        self.process.send_signal(number)
        return self.process.wait(PATIENCE_SECONDS)


class Client:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unread = b""
        self.has_ended = False

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, requests: Sequence[Json]) -> None:
        self.socket.sendall("".join(json.dumps(request) + "\n" for request in requests).encode())

    def receive(self) -> list[Json]:
        """Waits for more bytes, and gives the messages that they complete."""
        try:
            more = self.socket.recv(1 << 16)
        except ConnectionResetError:
            more = b""
        except TimeoutError:
            raise Broken("the daemon does not answer") from None
        self.has_ended = not more
        *lines, self.unread = (self.unread + more).split(b"\n")
        return [json.loads(line) for line in lines]

    def ask(self, method: str, each_params: Sequence[Json]) -> list[Json]:
        """The replies, in order. For a client with nothing else under way."""
        self.send([{"id": 0, "method": method, "params": params} for params in each_params])
        replies: list[Json] = []
        while len(replies) < len(each_params):
            require(not self.has_ended, f"the connection ended during {method}")
            replies += self.receive()
        return replies

    def call(self, method: str, params: Json | None = None) -> Json:
        reply = self.ask(method, [params or {}])[0]
        require("result" in reply, f"{method} failed: {reply}")
        result: Json = reply["result"]
        return result
