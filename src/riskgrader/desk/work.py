"""A student's own files, for a marker to look at."""

from riskgrader.cohort.choosing import Opened, open_handin
from riskgrader.cohort.pool import Setup, require_confinement
from riskgrader.cohort.store import Store
from riskgrader.errors import UsageError
from riskgrader.runner.program import Program, Submission


def opened_work(store: Store, student: str) -> Opened:
    if not (handin := store.handin(student)):
        raise UsageError("The class does not have this student's files. Run `grade` on their download again.")
    return open_handin(handin, store.assignment.settings.watched_names())


def pictures_of(submission: Submission, setup: Setup) -> list[bytes]:
    """A script saves no figures, so it is run again, confined, to draw them."""
    from riskgrader.runner.execution import Budget, DataFiles, Execution  # Slow to import, and seldom needed.

    assignment = setup.assignment
    with setup.worker() as worker:
        market = assignment.course.data(assignment.name).load(setup.data, assignment.settings.days_needed())
        require_confinement(worker)
        files = DataFiles(market.files, market.is_clean)
        work = (submission.without_data(market.original_of), Program(submission.document), files)
        execution = Execution(worker, *work, (), Budget(assignment.limits), wants_pictures=True)
        execution.close()
    return list(execution.run.pictures.values())
