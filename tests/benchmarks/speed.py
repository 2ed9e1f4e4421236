"""`make bench`: every speed and memory figure, as one Markdown table."""

import argparse
import platform
from importlib import import_module
from pathlib import Path

from tests.benchmarks.harness import CORE_COUNT, Bench

AREAS = ("study", "reads", "cohort", "scaffolds", "oxbs", "inputs", "report", "startup")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)} and human")
    parser.add_argument("--scratch", type=Path, required=True, help="directory for the inputs")
    parser.add_argument("--large", action="store_true", help="add the human-sized cases")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    bench = Bench(arguments.scratch.resolve(), arguments.large, arguments.repeats)
    print(f"{CORE_COUNT} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Work | Wall | CPU | Peak memory | Ratio |\n|---|---|---|---|---|")
    for area in arguments.areas or (*AREAS, *["human"] * arguments.large):
        for row in import_module(f"tests.benchmarks.{area}").run_cases(bench):
            print(row, flush=True)


if __name__ == "__main__":
    main()
