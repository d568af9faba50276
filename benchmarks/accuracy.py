"""Measures the grader: mutants that it misses, right work that it rejects, and the share of mistakes it names.

python -m benchmarks.accuracy --data Returns.csv            # everything
python -m benchmarks.accuracy --data Returns.csv --quick    # the seeded subset that CI runs
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")

import argparse
import atexit
import multiprocessing
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd

from benchmarks import oracle
from benchmarks.mutation import mutants
from benchmarks.rewrites import rewrites
from benchmarks.work import Solution, all_solutions
from riskgrader.assignments.config import assignment_from
from riskgrader.courses.builtin import COURSE
from riskgrader.exercises.simulate import sample_returns
from riskgrader.grader import Grader
from riskgrader.model.market import clean_csv
from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Submission
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.worker import Worker

SLOW_TASKS = {"10.ex6", "6.8", "6.ex6"}  # Sampled thinly, since each mutant takes many fits.


@cache
def worker():
    made = Worker(Sandbox.CONFINED)
    atexit.register(made.close)
    return made


@lru_cache(maxsize=2)
def grader(week, data, seed):
    return Grader(assignment_from(week, "", COURSE), data, seed)


def grade(week, data, seed, name, text):
    return grader(week, data, seed).grade(Submission(read_document(name, text.encode())), worker(), name)


@cache
def market(data):
    return pd.read_csv(data, index_col="date", parse_dates=True)


@cache
def right_answers(name, task, data):
    original = Solution.load(name).only(task)
    conventions = [original.edited(edit) for edit in oracle.CONVENTIONS.get(name, ()) if edit[0] == task]
    return [oracle.answers(solution, market(data)) for solution in (original, *conventions)]


def try_mutant(mutant, data):
    """One word for what happened, and a line about it."""
    os.chdir(data.parent)
    solution, line = mutant.solution, f"{mutant.solution.name} {mutant.task} {mutant.change}"
    if not oracle.changes_an_answer(
        oracle.answers(solution, market(data)), right_answers(solution.name, mutant.task, data)
    ):
        return "dropped", line
    result = grade(solution.week, data, 1, "mutant.py", solution.text())
    failed = [task for task in result.tasks if task.id in solution.tasks and task.status != "passed"]
    if not failed:
        return "missed", line
    findings = [finding for task in failed for finding in task.findings]
    line += " => " + ", ".join(dict.fromkeys(finding.mistake or finding.kind for finding in findings))
    if any(finding.mistake for finding in findings):
        return "named", line
    return "raised" if result.notes or any(task.status == "error" for task in failed) else "unnamed", line


def try_rewrite(solution, rewrite, data, seed):
    description, suffix, text = rewrite
    result = grade(solution.week, data, seed, f"rewrite{suffix}", text)
    failed = [
        f"{t.id} {t.findings[0].message}" for t in result.tasks if t.id in solution.tasks and t.status != "passed"
    ]
    line = f"{solution.name}, {description}, on {data.parent.name}: {failed or result.attention}"
    return "rejected" if failed else "unconfirmed" if result.attention else "accepted", line


def plan(options, folder):
    generator, solutions = random.Random(options.seed), all_solutions()
    files = [folder / "given" / "Returns.csv"]
    files += [folder / f"simulated-{seed}" / "Returns.csv" for seed in range(1, 2 if options.quick else 11)]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        file.write_bytes(clean_csv(sample_returns(seed))) if seed else shutil.copy(options.data, file)
    chosen = [m for s in solutions for m in mutants(s) if m.task not in SLOW_TASKS or generator.random() < 0.25]
    if options.quick:
        chosen = [mutant for mutant in chosen if mutant.task not in SLOW_TASKS]
    chosen = [
        chosen[at] for at in sorted(generator.sample(range(len(chosen)), 10 if options.quick else options.mutants))
    ]
    jobs = [(try_mutant, mutant, files[0]) for mutant in chosen] if options.only != "rewrites" else []
    for seed, file in enumerate(files if options.only != "mutants" else ()):
        for solution in solutions:
            # The given data gets every rewrite, and the simulated files take turns.
            every = list(rewrites(solution))
            some = [generator.choice(every)] if options.quick else every[seed % 5 :: 5] if seed else every
            jobs += [(try_rewrite, solution, rewrite, file, seed) for rewrite in some]
    return jobs


def run(job):
    return job[0](*job[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--mutants", type=int, default=640, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["mutants", "rewrites"])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="print a line for every submission")
    options, counts = parser.parse_args(), Counter()
    pool = ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, pool:
        for outcome, line in pool.map(run, plan(options, Path(folder)), chunksize=2):
            counts[outcome] += 1
            if options.verbose or outcome in ("missed", "rejected", "unconfirmed"):
                print(f"{outcome}: {line}", flush=True)
    ran, right = counts["named"] + counts["unnamed"], counts["accepted"] + counts["unconfirmed"] + counts["rejected"]
    print(f"mutants dropped, as within tolerance or a convention: {counts['dropped']}")
    print(f"answer-changing mutants: {ran + counts['raised'] + counts['missed']}, of which {counts['missed']} missed")
    share = counts["named"] / max(ran, 1)
    print(f"  {counts['raised']} raised; of the other {ran}, {counts['named']} named ({share:.0%})")
    print(f"right submissions: {right}, of which {counts['rejected']} rejected and {counts['unconfirmed']} unconfirmed")
    return 1 if counts["missed"] or counts["rejected"] else 0


if __name__ == "__main__":
    sys.exit(main())
