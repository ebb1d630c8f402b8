#!/usr/bin/env python3
"""A client of worldd on the standard library alone. It drops a ball through a zone, and tells what happens.

    python3 client.py [HOST:PORT]

A daemon that needs a token gets it from the environment, as WORLDD_TOKEN.
"""

import json
import os
import socket
import sys
from collections import deque
from typing import Any, TypedDict

Json = dict[str, Any]


class Event(TypedDict):
    tick: int
    name: str
    data: Any


class WorlddError(Exception):
    """A refused call. `reason` is the daemon's, or "invalid" for JSON-RPC's standard errors."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.reason: str = error.get("data", {}).get("reason", "invalid")


class Client:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._lines = connection.makefile(encoding="utf-8")
        self._events: deque[Event] = deque()

    def call(self, method: str, **params: object) -> Json:
        # There is one request at a time, so the next reply is its own.
        self._connection.sendall(json.dumps({"id": 1, "method": method, "params": params}).encode() + b"\n")
        while (result := self._receive()) is None:
            pass
        return result

    def next_event(self) -> Event:
        while not self._events:
            self._receive()
        return self._events.popleft()

    def _receive(self) -> Json | None:
        """Reads one message: keeps an event, raises an error, or returns a result."""
        line = self._lines.readline()
        if not line:
            raise ConnectionError("the daemon closed the connection")
        message = json.loads(line)
        if "error" in message:
            raise WorlddError(message["error"])
        if message.get("method") == "event":
            self._events.append(message["params"])
        result: Json | None = message.get("result")
        return result


def drop_a_ball(world: Client) -> None:
    world.call("subscribe", events=["trigger:enter"])
    zone = world.call("create", transform={"position": [100, 0, 0]}, components={"zone": {"size": [4, 1, 4]}})["entity"]
    physics = {"rigidbody": {}, "collider": {"shape": "sphere", "radius": 0.5}}
    ball = world.call("create", kind="sphere", transform={"position": [100, 2, 0]}, components={"physics": physics})

    while (event := world.next_event())["data"] != {"zone": zone, "entity": ball["entity"]}:
        pass
    print(f"the ball fell into the zone after {event['tick'] - ball['tick'] + 1} ticks")

    for entity in zone, ball["entity"]:
        world.call("delete", entity=entity)
    try:
        world.call("get", entity=zone)
    except WorlddError as error:
        print(f"the zone is gone: {error.reason}")


def main(address: str = "127.0.0.1:7777") -> None:
    host, _, port = address.rpartition(":")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), timeout=30) as connection:
            world = Client(connection)
            world.call("hello", token=os.environ.get("WORLDD_TOKEN"))
            drop_a_ball(world)
    except (OSError, ValueError, WorlddError) as error:
        sys.exit(f"{address}: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
