"""`riskgrader grade`: grades whatever has changed, and publishes the class."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from riskgrader.cohort.handins import find_handins
from riskgrader.cohort.pool import Setup, graded
from riskgrader.cohort.store import class_record, open_store
from riskgrader.config import Assignment
from riskgrader.files import package_files
from riskgrader.reports.overview import Overview
from riskgrader.results import Result, shown
from riskgrader.runner.requests import Sandbox


def grade_class(
    assignment: Assignment,
    submissions: Path,
    data: Path,
    out: Path,
    jobs: int,
    sandbox: Sandbox,
    on_progress: Callable[[int, int], None] = lambda done, to_do: None,
) -> tuple[Overview, int]:
    """The class, and how many were graded this time. Students graded before and absent now keep their results."""
    earlier = class_record(out)
    handins = find_handins(submissions, out, assignment.name, earlier.title if earlier else "")
    with open_store(out, assignment.name) as store:
        store.take_typed_marks()
        digest = _setup_digest(assignment, data)
        fingerprints = [(handin, f"{digest}-{handin.digest()}") for handin in handins]
        work = [(h, new) for h, new in fingerprints if not (old := store.result(h.student)) or old.fingerprint != new]
        setup = Setup(assignment, data.resolve(), store.record.seed, sandbox, (submissions, out, data))
        on_progress(0, len(work))
        with closing(graded(setup, work, jobs)) as results:
            for done, result in enumerate(results, 1):
                if done == 1:  # Not before, so that unusable data or settings change nothing.
                    store.record.settings, store.record.setup = assignment.source, digest
                    store.record.title = max(c.title for h in handins for c, _ in h.files) or store.record.title
                    store.save_record()
                store.save(_noting_a_fall(result, store.result(result.student)))
                on_progress(done, len(work))
        return store.publish(), len(work)


def _noting_a_fall(result: Result, old: Result | None) -> Result:
    """An older or a wrong download must not lower a mark unseen."""
    if not old or old.problem or old.fingerprint.partition("-")[2] == result.fingerprint.partition("-")[2]:
        return result
    if not result.problem and result.automatic_score >= old.automatic_score:
        return result
    note = f"This replaces the result for {old.file}, which had {shown(old.automatic_score)} automatic points."
    return result.model_copy(update={"attention": [*result.attention, note]})


def _setup_digest(assignment: Assignment, data: Path) -> str:
    terms = (
        assignment.name,
        assignment.settings,
        assignment.tasks,
        sorted(assignment.credit.items()),
        assignment.limits,
    )
    digest = hashlib.sha256(repr(terms).encode())
    for path in (data, *package_files()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:20]
