"""The files of one attempt, for a marker to look at, whether or not they could be graded."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from riskgrader.cohort.anonymity import Mask
from riskgrader.cohort.attachments import PASTED
from riskgrader.cohort.choosing import Opened, all_files, open_handin
from riskgrader.cohort.pool import Setup, require_confinement
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.runner.documents import SUFFIXES
from riskgrader.runner.program import Program, Submission

_TITLE = re.compile(r"(?:title|label|text)\s*[(=].*")  # Only there, so that no file or variable is renamed.


@dataclass(frozen=True)
class File:
    number: int
    name: str
    content: bytes
    is_attachment: bool

    @property
    def is_pasted(self) -> bool:
        return self.name.startswith(PASTED)


@dataclass(frozen=True)
class Shelf:
    attempt: int  # Counted from 1.
    files: list[File]
    opened: Opened | None
    problem: str  # Why it has no files.

    def file(self, number: int | None) -> File | None:
        """With no number, the one that is graded, or else the likeliest."""
        if number is not None:
            return self.files[number] if 0 <= number < len(self.files) else None
        graded = [file for file in self.files if self.opened and file.name == self.opened.path]
        code = [file for file in self.files if file.name.lower().endswith(SUFFIXES)]
        return next(iter([*graded, *code, *self.files]), None)

    def candidate(self, number: int) -> File | None:
        """By its place among those that could be graded."""
        names = self.opened.files[number : number + 1] if self.opened else []
        return next((file for file in self.files if file.name in names), None)


def shelf_of(store: Store, student: str, number: int | None = None) -> Shelf:
    """With no number, that of the attempt that counts."""
    attempts = store.all_attempts.get(student, [])
    if not attempts or (number is not None and not 1 <= number <= len(attempts)):
        raise UsageError("They have handed in no such work.")
    attempt = attempts[number - 1] if number else store.current(student)
    number = attempts.index(attempt) + 1
    if not (handin := store.handin(student, attempt)):
        return Shelf(number, [], None, "The class lacks these files. Add their download again, under Add work.")
    try:
        named = all_files(handin)
    except UngradableError as error:
        # A zip within it may be what cannot be read. It can still be downloaded.
        named = [(claim.path, member.read()) for claim, member in handin.files]
        if not named:
            return Shelf(number, [], None, str(error))
    opened = None
    with suppress(UngradableError):
        opened = open_handin(handin, store.assignment.settings.watched_names())
    attached = opened.attachments if opened else {}
    named += [(name, content) for name, content in attached.items() if name.startswith(PASTED)]
    files = [File(at, name, content, content in attached.values()) for at, (name, content) in enumerate(named)]
    return Shelf(number, files, opened, "")


def pictures_of(submission: Submission, setup: Setup, names: Mask) -> list[bytes]:
    """A script saves no figures, so it is run again, confined, to draw them."""
    from riskgrader.runner.execution import Budget, DataFiles, Execution  # Slow to import, and seldom needed.

    assignment, document = setup.assignment, submission.document
    cells = tuple(
        replace(cell, source=_TITLE.sub(lambda title: names(title[0]), cell.source)) for cell in document.cells
    )
    submission = replace(submission, document=replace(document, cells=cells))
    with setup.worker() as worker:
        market = assignment.course.data(assignment.name).load(setup.data, assignment.settings.days_needed())
        require_confinement(worker)
        files = DataFiles(market.files, market.is_clean)
        work = (submission.without_data(market.original_of), Program(submission.document), files)
        execution = Execution(worker, *work, (), Budget(assignment.limits), wants_pictures=True)
        execution.close()
    return list(execution.run.pictures.values())
