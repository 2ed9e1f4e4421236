"""Times commands beside their baselines. Each area's module has `run_cases(bench)`."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

METHQUANT = Path(sys.executable).with_name("methquant")
CORE_COUNT = os.process_cpu_count()
NO_PRESENTATION = "--no-tracks --no-report"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_gb: float = 0.0


def format_row(work, timing, baseline=None, baseline_name=""):
    """Return a row of the Markdown table, with the ratio of wall times if there is a `baseline`."""
    ratio = baseline and f"{timing.wall / baseline.wall:.2f} × {baseline_name}"
    memory = timing.peak_gb and f"{timing.peak_gb:.2f} GB"
    cells = (work, f"{timing.wall:.2f} s", f"{timing.cpu:.2f} s", memory or "", ratio or "")
    return f"| {' | '.join(cells)} |"


def sum_timings(timings):
    return Timing(
        sum(timing.wall for timing in timings),
        sum(timing.cpu for timing in timings),
        max(timing.peak_gb for timing in timings),
    )


def has_r_package(name):
    command = ["Rscript", "-e", f"loadNamespace('{name}')"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


@dataclass
class Bench:
    """`scratch` keeps seeded inputs between runs. `large` adds the human-sized cases."""

    scratch: Path
    large: bool = False
    repeats: int = 3

    def prepare_input(self, name: str, write: Callable[[Path], object]) -> Path:
        """Return the directory `name`, which `write` fills on the first call."""
        directory = self.scratch / name
        if not (directory / ".complete").exists():
            directory.mkdir(parents=True, exist_ok=True)
            write(directory)
            (directory / ".complete").touch()
        return directory

    def time_shell(self, command: str, *, repeats: int | None = None, setup: str = "") -> Timing:
        """Return the fastest of `repeats` runs, each after an untimed `setup` command."""
        timings = []
        for _ in range(repeats or self.repeats):
            subprocess.run(setup, shell=True, check=True)
            timings.append(_time_command(command))
        return min(timings, key=lambda timing: timing.wall)

    def alternate_cases(self, *cases: Callable[[Bench], Timing]) -> list[Timing]:
        """Time `cases` in turn, `repeats` times, so that a slow period does not hit one alone."""
        once = replace(self, repeats=1)
        rounds = [[case(once) for case in cases] for _ in range(self.repeats)]
        return [min(each, key=lambda timing: timing.wall) for each in zip(*rounds, strict=True)]

    def time_on_files(self, command: str, pattern: str) -> Timing:
        """Time `command` on each file that matches `pattern`, one process per core."""
        return self.time_shell(f"ls {pattern} | xargs -P {CORE_COUNT} -n 1 {command}")

    def time_methquant(
        self, arguments: str, *, repeats: int | None = None, outdir: Path | None = None
    ) -> Timing:
        """Time a methquant command. `outdir` is removed first, so that no run resumes."""
        setup = f"rm -rf {shlex.quote(str(outdir))}" if outdir else ""
        return self.time_shell(f"{METHQUANT} {arguments}", repeats=repeats, setup=setup)

    def time_call(self, function: Callable[[], object]) -> Timing:
        """Time a Python call, after one warm-up call."""
        function()
        timings = []
        for _ in range(self.repeats):
            wall, cpu = time.perf_counter(), time.process_time()
            function()
            timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
        return min(timings, key=lambda timing: timing.wall)


def _time_command(command):
    # A child inherits its parent's peak memory, so a small Python process is the parent.
    script = (
        "import resource, subprocess, sys, time\n"
        "start = time.perf_counter()\n"
        "code = subprocess.call(sys.argv[1], shell=True, stdout=subprocess.DEVNULL)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)\n"
        "sys.exit(code)"
    )
    result = subprocess.run(
        [sys.executable, "-Sc", script, command], capture_output=True, text=True
    )
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stderr[-2000:]}")
    wall, cpu, peak = map(float, result.stdout.split())
    return Timing(wall, cpu, peak / (1e9 if sys.platform == "darwin" else 1e6))
