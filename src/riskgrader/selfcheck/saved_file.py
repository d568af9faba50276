"""A student's own check of a saved file. The command line, pytest and CI all come through here."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Self

from riskgrader.assignments.config import Assignment
from riskgrader.common.errors import MachineError, UngradableError, UsageError
from riskgrader.courses.finding import assignment_here, find_data
from riskgrader.model.results import Result
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.worker import Worker

_MOST_FILES_LOOKED_AT = 5000


class SelfCheck:
    """Keeps its worker warm, so that the file can be checked again quickly."""

    def __init__(
        self,
        assignment: str | Assignment,
        file: Path,
        data: Path | None = None,
        config: Path | None = None,
        course: Path | None = None,
        *,
        timeout: float | None = None,
        tasks: Sequence[str] = (),
        must_confine: bool = False,
        content: bytes | None = None,
    ) -> None:
        """With `content`, that is checked in place of what is saved in the file."""
        if content is None and not file.is_file():
            raise UsageError(f"There is no file {file}. Name your saved .ipynb, .qmd or .py file.")
        self.file, self._only, self._content = file, tasks, content
        if isinstance(assignment, str):
            assignment = assignment_here(assignment, config, file.parent, timeout=timeout, course=course)
        self.assignment = assignment
        self.assignment.select(tasks)
        data = find_data(self.assignment, data, file.parent)
        with ExitStack() as stack:
            # Confined where that is free, so that the verdict is the one that `grade` will give.
            sandbox = Sandbox.CONFINED if sys.platform == "linux" or must_confine else Sandbox.NONE
            self._worker = stack.enter_context(
                Worker(sandbox, filter(None, [self.assignment.course.folder]), 3 if sandbox is Sandbox.CONFINED else 2)
            )
            # Imported only now, so that this process and the worker load their libraries side by side.
            from riskgrader.grader import Grader
            from riskgrader.runner.canaries import escapes

            self._grader = Grader(self.assignment, data, has_spare_core=(os.cpu_count() or 1) > 1)
            if sandbox is Sandbox.CONFINED and (failures := escapes(self._worker)):
                if must_confine:
                    raise UsageError(f"The code cannot be confined here ({failures[0]}). Use a Linux runner.")
                self._worker.close()
                self._worker = stack.enter_context(Worker(Sandbox.NONE, spares=2))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def result(self) -> Result:
        from riskgrader.runner.beside import files_named
        from riskgrader.runner.documents import MAX_FILE_BYTES, read_document
        from riskgrader.runner.program import Submission

        def read(path: PurePosixPath) -> bytes:
            with (self.file.parent / path).open("rb") as file:
                return file.read(MAX_FILE_BYTES + 1)

        student = os.fsencode(self.file.stem).decode(errors="replace")
        try:
            document = read_document(student + self.file.suffix, self._content or read(PurePosixPath(self.file.name)))
            beside = files_named(document.code, self.neighbours(), read)
            return self._grader.grade(Submission(document, beside), self._worker, student, self._only)
        except MachineError as error:
            raise UsageError(str(error)) from error
        except UngradableError as error:
            return self._grader.ungraded(student, str(error))

    def get_ready(self) -> None:
        """For another check."""
        self._worker.restock()

    def neighbours(self) -> Iterator[PurePosixPath]:
        """Files in the same folder and one level down."""
        root, course = self.file.parent, self.assignment.course.folder
        paths = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in root.glob(pattern))
        for _, path in zip(range(_MOST_FILES_LOOKED_AT), paths, strict=False):
            if course and path.suffix == ".py" and path.parent.resolve() == course:
                continue
            if path != self.file and not path.is_symlink() and not path.parent.is_symlink() and os.path.isfile(path):
                yield PurePosixPath(path.relative_to(root).as_posix())
