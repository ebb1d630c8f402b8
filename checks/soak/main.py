"""Runs one campaign. Each is a file here with ROUNDS and run(setting, tally), and a line in CAMPAIGNS."""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path

import kills
import mixed
import power
from harness import Broken, Setting

CAMPAIGNS = {
    "kills": kills,
    "mixed": mixed,
    "power": power,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("campaign", choices=CAMPAIGNS,
                        help="\n".join(f"{name}: {each.__doc__}" for name, each in CAMPAIGNS.items()))
    parser.add_argument("--rounds", type=int, help="by default, the whole campaign")
    parser.add_argument("--seed", type=int, default=1, help="decides what is done; the machine decides the timing")
    parser.add_argument("--program", type=Path, required=True, help="worldd")
    parser.add_argument("--disk", type=Path, required=True, help="the library built from tests/plugins/disk.c")
    given = parser.parse_args()
    campaign = CAMPAIGNS[given.campaign]
    rounds = given.rounds if given.rounds is not None else campaign.ROUNDS
    tally: Counter[str] = Counter()
    try:
        campaign.run(Setting(given.program.resolve(), given.disk.resolve(), rounds, random.Random(given.seed)), tally)
    except Broken as problem:
        print(f"{given.campaign} failed with seed {given.seed}, after {dict(tally)}: {problem}", file=sys.stderr)
        return 1
    print(f"{given.campaign} passed: " + ", ".join(f"{what} {count}" for what, count in sorted(tally.items())))
    return 0


if __name__ == "__main__":
    sys.exit(main())
