"""Two worlds, with clients that come and go, a disk that fails, and stops, kills and power cuts."""

import signal
from collections import Counter

from crowd import Crowd
from disk import FAULTS, Disk
from harness import Daemon, Setting, require, scratch

ROUNDS = 200
ROUNDS_PER_FOLDER = 4


def meddle(setting: Setting, daemon: Daemon, disk: Disk, crowds: list[Crowd], faults: tuple[str, ...]) -> str:
    crowd = setting.dice.choice(crowds)
    event = setting.dice.choice(["reconnection", "reconnection", "mending", *faults])
    if event == "reconnection":
        crowd.drop_one()
        crowd.join(daemon)
    elif event == "mending":
        disk.mend()
        crowd.work_until_acknowledged()
    else:
        disk.fail(event)
    for each in crowds:
        each.work(setting.dice.uniform(0, 0.02))
    return event


def live_through(setting: Setting, rounds: int, tally: Counter[str]) -> None:
    dice = setting.dice
    # A power cut takes the history that a failed sync lost, which `power` looks at.
    cuts_power = dice.random() < 0.5
    faults = tuple(fault for fault in FAULTS if not cuts_power or fault != "unsyncable")
    crowds = [Crowd(setting, tally), Crowd(setting, tally, "side")]
    with scratch() as folder:
        disk = Disk(folder, setting.disk_library)
        data = disk.root / "data"
        for number in range(rounds):
            options = ["--rate=200", "--threads=2", "--part-bytes=4096",
                       "--fsync=" + ("always" if cuts_power else dice.choice(["second", "always"]))]
            options += ["--trace"] if dice.random() < 0.3 else []
            ending = dice.choice(["stop", "kill", "power cut" if cuts_power else "kill"])
            with Daemon(setting, data, options, disk.environment) as daemon:
                if number == 0:
                    daemon.connect().call("createWorld", {"world": "side"})
                for crowd in crowds:
                    crowd.check_resumed(daemon)
                    crowd.join(daemon)
                    crowd.join(daemon)
                    crowd.work_until_acknowledged()
                tally.update([meddle(setting, daemon, disk, crowds, faults) for _ in range(6)] + [ending])
                daemon.process.send_signal(signal.SIGTERM if ending == "stop" else signal.SIGKILL)
                for crowd in crowds:
                    crowd.hear_out()
                status = daemon.process.wait()
                require(status in ((0, 2) if ending == "stop" else (-signal.SIGKILL,)), f"it ended with {status}")
            disk.mend()
            if ending == "power cut":
                disk.cut_power()
        for crowd in crowds:
            crowd.check_recording(data)


def run(setting: Setting, tally: Counter[str]) -> None:
    for done in range(0, setting.rounds, ROUNDS_PER_FOLDER):
        live_through(setting, min(ROUNDS_PER_FOLDER, setting.rounds - done), tally)
