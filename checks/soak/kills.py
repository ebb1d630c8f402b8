"""kill -9 at random moments under load, and while resuming; with parts so small that many kills are near a seam."""

import signal
import time
from collections import Counter

from crowd import Crowd
from harness import Daemon, Setting, require, scratch

ROUNDS = 1000
ROUNDS_PER_FOLDER = 10  # so that resuming stays cheap


def kill_repeatedly(setting: Setting, rounds: int, tally: Counter[str]) -> None:
    dice = setting.dice
    crowd = Crowd(setting, tally)
    with scratch() as data:
        for _ in range(rounds):
            options = ["--rate=500", "--threads=1", "--part-bytes=4096", "--fsync=" + dice.choice(["second", "always"])]
            if dice.random() < 0.2:
                with Daemon(setting, data, options):
                    time.sleep(dice.uniform(0, 0.02))
                tally["further kills while starting"] += 1
            with Daemon(setting, data, options) as daemon:
                crowd.check_resumed(daemon)
                for _ in range(3):
                    crowd.join(daemon)
                crowd.work_until_acknowledged()
                crowd.work(dice.uniform(0, 0.04))
                daemon.stop(signal.SIGKILL)
                crowd.hear_out()
            tally["kills under load"] += 1
            tally["kills after which a draft lay in the folder"] += any(data.glob("main/*.draft"))
        with Daemon(setting, data, []) as daemon:
            crowd.check_resumed(daemon)
            require(daemon.stop(signal.SIGTERM) == 0, "the daemon did not stop cleanly")
        crowd.check_recording(data)


def run(setting: Setting, tally: Counter[str]) -> None:
    for done in range(0, setting.rounds, ROUNDS_PER_FOLDER):
        kill_repeatedly(setting, min(ROUNDS_PER_FOLDER, setting.rounds - done), tally)
