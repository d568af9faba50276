"""Times this kit against nbgrader, otter-grader and plain Python, and against itself at scale. Linux only.

python -m benchmarks.speed peers --data Returns.csv --peers /path/to/their/venv
python -m benchmarks.speed scale --data Returns.csv
python -m benchmarks.speed startup --data Returns.csv
python -m benchmarks.speed profile --data Returns.csv
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import peers
from benchmarks.classes import write_class

KIT = [sys.executable, "-m", "riskgrader"]
KINDS = ("walk-through", "exercises", "mixed")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


class Cost(NamedTuple):
    processor: float
    clock: float
    peak_mb: float  # Proportional set size, summed over the command's processes.
    main_mb: float  # The same for its first process alone.


def measure(commands, folder, environment=None):
    before, began, peak, main = os.times(), time.perf_counter(), 0, 0
    for command in commands:
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, cwd=folder, env=os.environ | (environment or {}), **streams)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [member.memory_full_info().pss for member in (process, *process.children(recursive=True))]
                peak, main = max(peak, sum(sizes)), max(main, sizes[0])
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        assert process.returncode in (0, 1), command
    processor = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(processor, time.perf_counter() - began, peak / 2**20, main / 2**20)


def this_kit(folder, kind, size, data, peers=None, jobs=1):
    work = write_class(folder / "work", kind, size, ".ipynb")
    return [[*KIT, "grade", "week10", work, "--data", data, "--out", folder / "out", "--jobs", str(jobs)]]


def against_peers(options, scratch):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    programs = options.peers.absolute() / "bin"
    os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
    graders = {"riskgrader": this_kit, "nbgrader": peers.nbgrader, "python": peers.plain_python, "otter": peers.otter}
    for kind in options.kinds:
        costs = {}
        for name in options.graders:
            folder = scratch / kind / name
            commands = graders[name](folder, kind, options.size, options.data, programs)
            environment = {"MPLBACKEND": "agg"} if name == "python" else {}
            cost = costs[name] = measure(commands, folder, environment)
            ratio = cost.processor / costs[options.graders[0]].processor
            each = cost.processor / options.size
            print(
                f"{kind:13}{name:11}{each:6.2f} CPU s each, {ratio:5.2f} x ours, peak {cost.peak_mb:.0f} MB", flush=True
            )


def at_scale(options, scratch):
    """Short runs take turns and the fastest counts, since a shared machine's speed drifts."""
    for size, rounds in ((100, 3), (1000, 1)):
        costs = {1: [], 2: []}
        for turn, jobs in enumerate([*costs] * rounds):
            folder = scratch / f"{size}-{turn}"
            costs[jobs].append(measure(this_kit(folder, "walk-through", size, options.data, jobs=jobs), folder))
        for jobs, runs in costs.items():
            cost = min(runs, key=lambda run: run.clock)
            each = f"{cost.clock / size:.3f} s each by the clock, {cost.processor / size:.3f} CPU s"
            memory = f"peak {cost.peak_mb / jobs:.0f} MB a job, main process {cost.main_mb:.0f} MB"
            print(f"{size} submissions, {jobs} jobs: {each}, {memory}", flush=True)


def at_startup(options, scratch):
    (script,) = write_class(scratch / "work", "walk-through", 1, ".py").iterdir()
    shutil.copy(options.data, script.with_name("Returns.csv"))
    commands = {
        "python": [sys.executable, script],
        "check": [*KIT, "check", "week10", script],
        "--help": [*KIT, "--help"],
    }
    runs = [
        [measure([command], script.parent, {"MPLBACKEND": "agg"}) for command in commands.values()] for _ in range(5)
    ]
    for name, costs in zip(commands, zip(*runs, strict=True), strict=True):
        clock, processor = (statistics.median(getattr(cost, unit) for cost in costs) for unit in ("clock", "processor"))
        print(f"{name:8}{clock:5.2f} s by the clock, {processor:5.2f} CPU s")


def profile(options, scratch):
    """Time by the clock in each stage, leaving out the stages that it calls."""
    from riskgrader import grader
    from riskgrader.cohort import grading, pool
    from riskgrader.marking import functions, matches, work
    from riskgrader.runner.requests import Sandbox

    spent, inner = Counter(), [0.0]

    def timed(owner, name, stage):
        original = getattr(owner, name)

        def wrapper(*args, **kwargs):
            began = time.perf_counter()
            inner.append(0.0)
            try:
                return original(*args, **kwargs)
            finally:
                elapsed = time.perf_counter() - began
                spent[stage] += elapsed - inner.pop()
                inner[-1] += elapsed

        setattr(owner, name, wrapper)

    timed(pool.Job, "__init__", "starting")
    timed(pool.Job, "grade", "reading and scoring")
    timed(work.RunningWork, "start", "the student's code")
    timed(work.RunningWork, "replay", "replays")
    timed(grader, "confirm_answers", "replays")
    timed(grader, "prove_look_aheads", "replays")
    timed(functions.Function, "judge", "function properties")
    timed(matches.Matches, "judge", "reference and comparison")
    timed(matches, "explain", "diagnosis")
    timed(grading, "publish", "reports")
    for kind in options.kinds:
        spent.clear()
        folder = write_class(scratch / kind, kind, options.size, ".ipynb")
        grading.grade_class("week10", folder, scratch / f"{kind}-out", grading.Given(options.data), 1, Sandbox.CONFINED)
        print(f"{kind}: " + ", ".join(f"{stage} {time / spent.total():.0%}" for stage, time in spent.most_common()))


def main():
    parts = {"peers": against_peers, "scale": at_scale, "startup": at_startup, "profile": profile}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--peers", type=Path, help="an environment with nbgrader, otter-grader, arch and matplotlib")
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--graders", nargs="+", default=["riskgrader", "nbgrader", "python", "otter"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[options.part](options, Path(scratch))


if __name__ == "__main__":
    main()
