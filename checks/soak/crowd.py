"""Clients that load a world, remember all that they are told, and hold the world and its recording to it."""

import json
import select
import time
from collections import Counter
from pathlib import Path

from harness import Client, Daemon, Json, Setting, require

MOST_UNANSWERED = 8


class Crowd:
    def __init__(self, setting: Setting, tally: Counter[str], world: str = "main") -> None:
        self.setting = setting
        self.tally = tally
        self.world = world
        self.hashes: dict[int, str] = {}
        self.acknowledged: dict[str, Json] = {}
        self.refused: set[str] = set()
        self.unchecked: list[str] = []
        self.unanswered: dict[Client, int] = {}
        self.sent = 0

    def join(self, daemon: Daemon) -> None:
        """Does not wait for an answer, which a sync that fails would hold back."""
        client = daemon.connect()
        client.send([{"method": "hello", "params": {"world": self.world}}])
        self.unanswered[client] = 0
        if len(self.unanswered) == 1 or self.setting.dice.random() < 0.3:
            client.send([{"method": "subscribe", "params": {"hashes": 1}}])

    def drop_one(self) -> None:
        client = self.setting.dice.choice(list(self.unanswered))
        del self.unanswered[client]
        client.socket.close()

    def _next_write(self) -> Json:
        self.sent += 1
        params: Json = {"key": f"k{self.sent}"}
        if self.setting.dice.random() < 0.2:
            params["components"] = {"velocity": {"linear": [self.setting.dice.randint(1, 9), 0, 0]}}
        return {"id": params["key"], "method": "create", "params": params}

    def _note_hash(self, seal: Json) -> None:
        known = self.hashes.setdefault(seal["tick"], seal["hash"])
        require(known == seal["hash"], f"tick {seal['tick']} had the hash {known}, and now has {seal['hash']}")

    def _hear(self, client: Client) -> None:
        for message in client.receive():
            key = message.get("id")
            if "hash" in message.get("params", {}):
                self._note_hash(message["params"])
            elif key is not None:
                self.unanswered[client] -= 1
                self.unchecked.append(key)
                if "result" in message:
                    self.acknowledged[key] = message["result"]
                else:
                    require(message["error"]["data"]["reason"] == "unavailable", f"a strange refusal: {message}")
                    self.refused.add(key)

    def work(self, seconds: float) -> None:
        """Returns with writes under way."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            for client, count in self.unanswered.items():
                more = self.setting.dice.randint(0, MOST_UNANSWERED - count)
                client.send([self._next_write() for _ in range(more)])
                self.unanswered[client] += more
            for client in select.select(list(self.unanswered), [], [], left)[0]:
                self._hear(client)
                require(not client.has_ended, "the daemon closed a connection")

    def work_until_acknowledged(self) -> None:
        before = len(self.acknowledged)
        deadline = time.monotonic() + 60
        while len(self.acknowledged) == before:
            require(time.monotonic() < deadline, f"{self.world} does not go on")
            self.work(0.002)

    def hear_out(self) -> None:
        """After the daemon has ended: whatever it had sent counts as seen."""
        for client in self.unanswered:
            while not client.has_ended:
                self._hear(client)
            client.socket.close()
        self.unanswered.clear()

    def check_resumed(self, daemon: Daemon) -> None:
        """For a daemon that was started paused, so that it cannot make again a tick that it has lost. Unpauses it."""
        client = daemon.connect(self.world)
        status = client.call("status")
        last_seen = max(self.hashes, default=0)
        require(status["tick"] >= last_seen, f"tick {last_seen} was seen, but the world is back at {status['tick']}")
        self._note_hash(status)
        for key, reply in zip(self.unchecked, client.ask("get", [{"entity": key} for key in self.unchecked])):
            found = reply.get("result", {}).get("id")
            promised = self.acknowledged.get(key, {}).get("entity")
            require(found == promised, f"{key} was {'refused' if promised is None else promised}, but is now {found}")
        self.unchecked.clear()
        client.call("resume")
        client.socket.close()

    def check_recording(self, data: Path) -> None:
        folder = data / self.world
        lines = self.setting.run("replay", folder, "--hashes", "-").splitlines()
        replayed = {int(line.split()[0]): line.split()[1] for line in lines if not line.startswith("{")}
        for tick, seen in self.hashes.items():
            require(replayed.get(tick) == seen, f"tick {tick} was seen as {seen}, and replays as {replayed.get(tick)}")
        ticks: dict[str, int] = {}
        for recorded in map(json.loads, self.setting.run("info", folder, "--inputs", "-").splitlines()):
            key = recorded["params"]["key"]
            require(key not in ticks and key not in self.refused, f"{key} is recorded twice, or was refused")
            ticks[key] = recorded["tick"]
        for key, result in self.acknowledged.items():
            require(ticks.get(key) == result["tick"], f"{key} was acknowledged as {result}, but is at {ticks.get(key)}")
        self.tally.update({"acknowledged writes": len(self.acknowledged), "refused writes": len(self.refused),
                           "hashes": len(self.hashes), "parts": len(list(folder.glob("*.replay")))})
