"""`riskgrader grade`: takes in a download, grades whatever has changed, and publishes the class."""

import importlib.util
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import psutil

from riskgrader.assignments.config import assignment_name
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.handins import find_handins
from riskgrader.cohort.intake import take_in_class
from riskgrader.cohort.pool import Setup, graded
from riskgrader.cohort.publishing import fold_workbooks, publish, write_results
from riskgrader.cohort.records import Attempt
from riskgrader.cohort.rescoring import rescored, tallies_setup, with_tallies
from riskgrader.cohort.resemblance import remember_sources, write_similarity
from riskgrader.cohort.settings import Given, data_of, take_settings
from riskgrader.cohort.store import Store
from riskgrader.courses.finding import assignment_here, find_data
from riskgrader.model.results import Result
from riskgrader.reports.overview import Overview
from riskgrader.runner.requests import Sandbox

Progress = Callable[[int, int], None]
_BYTES_PER_JOB = 1200 * 2**20


def grade_class(
    name: str,
    submissions: Path,
    out: Path,
    given: Given,
    jobs: int,
    sandbox: Sandbox,
    on_progress: Progress = lambda *_: None,
) -> tuple[Overview, int]:
    """The class, and how many were graded this time. Students graded before and absent now keep their results."""
    name = assignment_name(name)
    if not (out / "class.json").exists():  # So that an unusable call leaves no folder behind.
        find_data(assignment_here(name, given.config, timeout=given.timeout, course=given.course), given.data)
        find_handins(submissions, out, name)
    with open_store(out, name) as store:
        notices = fold_workbooks(store)
        with store.acting():
            notices += take_settings(store, given)
            remember_sources(store, given.against, given.material)
            notices += take_in_class(store, submissions, given.roster)
        return grade_and_publish(store, notices, jobs, sandbox, on_progress, hidden=(submissions,))


def grade_and_publish(
    store: Store, notices: list[str], jobs: int, sandbox: Sandbox, on_progress: Progress, hidden: Sequence[Path] = ()
) -> tuple[Overview, int]:
    try:
        count = regrade(store, jobs, sandbox, on_progress, hidden)
    except BaseException:
        write_results(store)  # So that the totals agree with the results that were finished.
        raise
    lost = [
        student for student in store.attempts if _is_due(store, store.current(student)) and not store.handin(student)
    ]
    if lost:
        notices.append(f"These need grading again, but the class lacks their files: {', '.join(lost[:30])}.")
    return publish(store, [*notices, *write_similarity(store)]), count


def regrade(
    store: Store,
    jobs: int,
    sandbox: Sandbox,
    on_progress: Progress = lambda *_: None,
    hidden: Sequence[Path] = (),
    only: str = "",
) -> int:
    """Grade each current attempt whose result is missing or out of date. Its code is run only if need be."""
    students = [student for student in store.attempts if only in ("", student)]
    due = {student: attempt for student in students if _is_due(store, attempt := store.current(student))}
    of_tallies = tallies_setup(store)
    tallied = {student: store.fingerprint(attempt, of_tallies) for student, attempt in due.items()}
    to_run = []
    with store.records.together():
        for student, attempt in due.items():
            result = rescored(store, attempt, tallied[student])
            if result and not _has_its_modules_now(result):
                store.records.add_result(attempt, result.fingerprint, result.model_dump_json())
            else:
                to_run.append(student)
    work = [(handin, store.fingerprint(due[handin.student])) for handin in filter(None, map(store.handin, to_run))]
    setup = setup_of(store, sandbox, hidden)
    on_progress(0, len(work))
    with closing(graded(setup, work, jobs)) as results:
        for done, result in enumerate(results, 1):
            stored = with_tallies(result, tallied[result.student]).model_dump_json()
            store.records.add_result(due[result.student], result.fingerprint, stored)
            store.write(f"results/{result.student}.json", store.result(result.student).model_dump_json(indent=1))
            on_progress(done, len(work))
    return len(due) - len(to_run) + len(work)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // _BYTES_PER_JOB, 60))  # Windows waits on 60 at most.


def setup_of(store: Store, sandbox: Sandbox, hidden: Sequence[Path] = ()) -> Setup:
    return Setup(store.assignment, data_of(store).resolve(), store.record.seed, sandbox, (*hidden, store.folder))


def _is_due(store: Store, attempt: Attempt) -> bool:
    result = store.found(attempt)
    return not result or result.fingerprint != store.fingerprint(attempt) or _has_its_modules_now(result)


def _has_its_modules_now(result: Result) -> bool:
    # The name is a student's, so only a top-level one is looked up: that imports nothing.
    return any(name.isidentifier() and importlib.util.find_spec(name) for name in result.missing_modules)
