"""Times this kit against nbgrader and plain Python, and against itself at scale. Linux only.

python -m benchmarks.speed peers --data Returns.csv --week week10 --peers PEERS_VENV --work FOLDER
python -m benchmarks.speed peers --course COURSE --week NAME --peers PEERS_VENV --work FOLDER
python -m benchmarks.speed alone --data Returns.csv --week week10
python -m benchmarks.speed check --data Returns.csv
python -m benchmarks.speed scale --data Returns.csv
python -m benchmarks.speed profile --data Returns.csv --week week10
"""

import argparse
import contextlib
import gc
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import peers
from benchmarks.classes import cells_of, distinct_work, write_class
from benchmarks.work import Solution, as_file

KIT = [sys.executable, "-m", "riskgrader"]
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or a peer would compile its libraries for every notebook.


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


def this_kit(folder, files, options, jobs=1):
    work = write_class(folder / "work", files)
    return [[*KIT, "grade", options.week, work, *source_of(options), "--out", folder / "out", "--jobs", str(jobs)]]


def source_of(options):
    return ["--course", options.course] if options.course else ["--data", options.data]


def data_files(options):
    return sorted(options.course.glob("*.csv")) if options.course else [options.data]


def against_peers(options, scratch):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    programs = options.peers.absolute() / "bin"
    os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
    graders = {
        "riskgrader": partial(this_kit, options=options),
        "nbgrader": partial(peers.nbgrader, data=data_files(options), peers=programs),
        "python": partial(peers.plain_python, data=data_files(options), peers=programs),
    }
    files, costs = distinct_work(options.week, options.work), []
    for name in options.graders:
        commands = graders[name](scratch / name, files)
        costs.append(cost := measure(commands, scratch / name, {"MPLBACKEND": "agg"} if name == "python" else {}))
        each, ratio = cost.processor / len(files), cost.processor / costs[0].processor
        print(
            f"{len(files)} by {name}: {each:.2f} CPU s each, {ratio:.2f} x the first, peak {cost.peak_mb:.0f} MB",
            flush=True,
        )


def by_the_clock(command, folder, **environment):
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"} | environment, capture_output=True)
    return time.perf_counter() - began


def alone(options, scratch):
    """Each submission checked by itself, against the same code as a script."""
    shutil.copy(options.data, scratch / "Returns.csv")
    ratios = {}
    for file in (file for file in distinct_work(options.week, options.work) if re.search(options.only, file.name)):
        (scratch / "script.py").write_text(as_file(cells_of(file), ".py"))
        script = by_the_clock([sys.executable, "script.py"], scratch)
        ratios[file.name] = by_the_clock([*KIT, "check", options.week, file, "--data", options.data], scratch) / script
        print(f"{file.name}: {script:.1f} s as a script, and {ratios[file.name]:.1f} times that", flush=True)
    print(f"Median {statistics.median(ratios.values()):.1f} times, worst {max(ratios.values()):.1f}")


def checking(options, scratch):
    shutil.copy(options.data, scratch / "Returns.csv")
    solution = Solution.load("week10_loops")
    (scratch / "walk.py").write_text(solution.walk_through().text())
    (whole := scratch / "whole.py").write_text(solution.text())
    check = [*KIT, "check", "week10", "walk.py"]
    commands = {
        "python walk.py": ([sys.executable, "walk.py"], {}),
        "check": (check, {}),
        "check, spawned": (check, {"RISKGRADER_SPAWN": "1"}),
        "pytest": ([sys.executable, "-m", "pytest", "--riskgrader", "week10", "walk.py"], {}),
        "python whole.py": ([sys.executable, "whole.py"], {}),
    }
    runs = [[by_the_clock(command, scratch, **more) for command, more in commands.values()] for _ in range(5)]
    for name, times in zip(commands, zip(*runs, strict=True), strict=True):
        print(f"{name}: {statistics.median(times):.2f} s")
    watching = [*KIT, "check", "week10", whole, "--watch", "--json"]
    with subprocess.Popen(watching, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        times = []
        for number in range(6):
            began = time.perf_counter()
            next(line for line in process.stdout if line == "}\n")
            times.append(time.perf_counter() - began)
            whole.write_text(f"{solution.text()}\nedit = {number}\n")
        process.terminate()
    print(f"--watch on whole.py: {times[0]:.2f} s at first, then {statistics.median(times[1:]):.2f} s from each save")
    live = "\nimport time, riskgrader\nfor _ in 'ab':\n    began = time.perf_counter(); riskgrader.check('week10')\n"
    whole.write_text(solution.text() + live + "    print('check():', round(time.perf_counter() - began, 2), 's')")
    done = subprocess.run(
        [sys.executable, whole], cwd=scratch, env=os.environ | {"MPLBACKEND": "agg"}, capture_output=True
    )
    print(*re.findall(r"check\(\): .*", done.stdout.decode()), sep=", then ")


def at_scale(options, scratch):
    """The distinct submissions over and over, to fill the class."""
    files = distinct_work(options.week, options.work)
    for size, jobs in ((100, 1), (100, 2), (options.size, 2)):
        folder = scratch / f"{size}-{jobs}"
        work = this_kit(folder, list(islice(cycle(files), size)), options, jobs)
        cost = measure(work, folder)
        memory = f"peak {cost.peak_mb / jobs:.0f} MB a job, main process {cost.main_mb:.0f} MB"
        print(f"{size} submissions, {jobs} jobs: {cost.clock / size:.3f} s each by the clock, {memory}", flush=True)


def profile(options, scratch):
    """Processor time, divided between the students' work and the grader's own."""
    gc.set_threshold(100_000)  # As the command does.
    import riskgrader.grader  # noqa: F401
    from riskgrader.cohort import grading
    from riskgrader.runner import execution, optima, session
    from riskgrader.runner.requests import Sandbox

    importing = time.process_time()
    spent, solve, close = Counter(), optima._solve, execution.Execution.close

    def solving(problem):
        is_a_students = any(frame.f_code is session.Session._solve.__code__ for frame, _ in traceback.walk_stack(None))
        optimum = solve(problem)
        spent["students' fits" if is_a_students else "the grader's fits"] += optimum.get("seconds", 0)
        return optimum

    def closing(run):
        was_open = run._session and run._session.is_open
        close(run)
        if was_open:
            spent["replays" if run._is_replay else "students' code"] += run._session._processor

    optima._solve, execution.Execution.close = solving, closing
    folder, before = write_class(scratch / "work", distinct_work(options.week, options.work)), os.times()
    given = grading.Given(options.data, course=options.course)
    grading.grade_class(options.week, folder, scratch / "out", given, 1, Sandbox.CONFINED)
    in_all = sum(os.times()[:4]) - sum(before[:4])
    fits = spent["students' fits"] + spent["the grader's fits"]
    spent["finding, judging and reports"] = sum(os.times()[:2]) - sum(before[:2]) - fits
    spent["starting the students' processes"] = in_all - spent.total()
    spent["the grader's imports"] = importing
    for process in psutil.Process().children():  # Only the second stack is still running.
        spent["the second stack's grader"] += sum(process.cpu_times()[:2])
        spent["the second stack's runs"] += sum(sum(run.cpu_times()[:4]) for run in process.children(recursive=True))
    shares = (f"{stage} {seconds / spent.total():.1%}" for stage, seconds in spent.most_common())
    print(", ".join(shares), f"of {spent.total():.0f} s")


def main():
    parts = {"peers": against_peers, "alone": alone, "check": checking, "scale": at_scale, "profile": profile}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=lambda path: Path(path).absolute())
    source.add_argument("--course", type=lambda path: Path(path).absolute(), help="for `peers`, `scale` and `profile`")
    parser.add_argument("--week", default="week10")
    parser.add_argument("--work", type=Path, help="a folder of submissions, in place of the labelled ones")
    parser.add_argument("--only", default="", help="for `alone`, a regular expression for the files")
    parser.add_argument("--peers", type=Path, help="an environment with nbgrader, arch, matplotlib and seaborn")
    parser.add_argument("--size", type=int, default=1000, help="for `scale`, the larger class")
    parser.add_argument("--graders", nargs="+", default=["riskgrader", "nbgrader", "python"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[options.part](options, Path(scratch))


if __name__ == "__main__":
    main()
