"""What each --fsync mode promises of a power cut, on a disk that keeps only what was synced."""

import signal
from collections import Counter
from pathlib import Path

from crowd import Crowd
from disk import Disk
from harness import Daemon, Setting, await_that, require, scratch

ROUNDS = 50
SYNC_SECONDS = 10  # one, with room for a busy machine, and well short of an unattended world's thirty


def always_loses_nothing(setting: Setting, disk: Disk, data: Path, tally: Counter[str]) -> None:
    crowd = Crowd(setting, tally)
    for _ in range(4):
        with Daemon(setting, data, ["--fsync=always", "--rate=500", "--part-bytes=4096"], disk.environment) as daemon:
            crowd.check_resumed(daemon)
            crowd.join(daemon)
            crowd.join(daemon)
            crowd.work_until_acknowledged()
            crowd.work(setting.dice.uniform(0, 0.05))
            daemon.stop(signal.SIGKILL)
            crowd.hear_out()
        disk.cut_power()
        tally["power cuts"] += 1
    crowd.check_recording(data)


def second_loses_only_the_unsynced(setting: Setting, disk: Disk, data: Path, tally: Counter[str]) -> None:
    """The later write is lost by force, which also shows that this disk does drop things."""
    with Daemon(setting, data, [], disk.environment) as daemon:
        client = daemon.connect()
        client.call("createWorld", {"world": "side"})
        client.call("createWorld", {"world": "gone"})
        client.call("deleteWorld", {"world": "gone"})
        client.call("create", {"key": "early"})
        inode = (data / "main/latest").stat().st_ino
        await_that(lambda: b"early" in disk.kept(inode), "a write is synced", SYNC_SECONDS)
        disk.fail("unsyncable")
        client.ask("create", [{"key": "late"}])
        key = (data / "side/session.key").read_bytes()
    disk.cut_power()
    tally["power cuts"] += 1
    with Daemon(setting, data, [], disk.environment) as daemon:
        client = daemon.connect()
        early, late = client.ask("get", [{"entity": "early"}, {"entity": "late"}])
        require("result" in early and "error" in late, f"wrong survivors: {early}, {late}")
        worlds = [(entry["world"], entry["status"]) for entry in client.call("worlds")["worlds"]]
        require(worlds == [("main", "running"), ("side", "running")], f"wrong worlds: {worlds}")
        require((data / "side/session.key").read_bytes() == key, "sessions did not survive")


def a_failed_sync_is_not_trusted(setting: Setting, disk: Disk, data: Path, tally: Counter[str]) -> None:
    with Daemon(setting, data, ["--fsync=always"], disk.environment) as daemon:
        client = daemon.connect()
        client.call("create", {"key": "mover", "components": {"velocity": {"linear": [1, 0, 0]}}})
        sealed = client.call("step", {"ticks": 3})
        disk.fail("unsyncable")
        client.send([{"id": 1, "method": "create", "params": {"key": "held"}}])
        await_that(lambda: any(disk.books.glob("lost-*")), "a sync fails")
        disk.mend()
        require("result" in client.receive()[0], "the write was not answered once it was safe")
        require(client.call("status")["recording"].endswith("000002.replay"), "no new part was begun")
    disk.cut_power()
    tally["power cuts"] += 1
    with Daemon(setting, data, [], disk.environment) as daemon:
        client = daemon.connect()
        client.call("get", {"entity": "held"})
        require(client.call("status")["hash"] == sealed["hash"], "the last tick has another hash")
        last = client.call("step")
    require(last["hash"] in setting.run("replay", data / "main/latest"), "the new part does not replay alone")


def run(setting: Setting, tally: Counter[str]) -> None:
    once = [second_loses_only_the_unsynced, a_failed_sync_is_not_trusted]
    for trial in once + [always_loses_nothing] * setting.rounds:
        with scratch() as folder:
            disk = Disk(folder, setting.disk_library)
            trial(setting, disk, disk.root / "data", tally)
