"""Runs one submission, as often as marking needs, within one time budget."""

import copy
import dataclasses
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from riskgrader.runner.documents import Place
from riskgrader.runner.plain import Plain, decode
from riskgrader.runner.program import AS_WRITTEN, Program, Rewriting, Statement, Step, Submission
from riskgrader.runner.record import Failure, Run, Spot
from riskgrader.runner.requests import Call, Limits, RunStep, Start
from riskgrader.runner.session import Session, StoppedError
from riskgrader.runner.worker import Worker

# Shares of the time that is left, so that whatever hangs, there is some for what follows.
_STEP_SHARE = 0.4
_CALL_SHARE = 0.15
_SPENT_SHARE = 0.01
_MOST_RESTARTS = 20
_NEWER_SYNTAX = re.compile(r"""(?im)\b(fr?|rf)["']|^[ \t]*type \w|^[ \t]*(def|class) \w+\[""")
_GARCH = re.compile(r"(?i)garch|omega|beta|\d\.\d{4}|e-\d|\.fit\(")
_BY_HAND = re.compile(r"(?i)optimi[sz]e|minimi[sz]e|argm[ia][nx]|gradient|backcast")

_Decoded = Annotated[Any, AfterValidator(decode)]


class _Raised(BaseModel):
    statement: int
    cell: int | None
    line: int | None
    text: _Decoded
    stopped_step: bool = False
    is_versioned: bool = False


class _StepReply(BaseModel):
    values: dict[str, _Decoded]
    sightings: list[tuple[int, int, int, tuple[tuple[int, int], ...], _Decoded]]
    is_full: bool
    pictures: list[tuple[int, bytes]]
    errors: list[_Raised]
    asserts: list[_Raised]
    warnings: list[_Raised]
    has_read_data: bool
    out_of_memory: bool


class _CallReply(BaseModel):
    value: _Decoded
    error: _Raised | None
    warnings: list[_Raised]
    changed: list[int]


@dataclass(frozen=True)
class Outcome:
    """What calling a student's function gave."""

    value: Plain = None
    error: str = ""
    place: Place | None = None
    changed_arguments: tuple[int, ...] = ()
    was_stopped: bool = False


@dataclass(frozen=True)
class DataFiles:
    contents: Mapping[str, bytes]  # By name.
    are_clean: bool = True


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.left = limits.seconds

    @property
    def is_spent(self) -> bool:
        return self.left <= self.limits.seconds * _SPENT_SHARE


class Execution:
    """The submission run on the given data. Its process stays alive so that its functions can be called."""

    def __init__(
        self,
        worker: Worker,
        submission: Submission,
        program: Program,
        data: DataFiles,
        watched: tuple[str, ...],
        budget: Budget,
        *,
        skipped: set[int] | None = None,
        steps: int | None = None,
        wants_pictures: bool = False,
    ) -> None:
        """A replay is given the statements that the first run could not reach, as `skipped`. `steps` stops it early."""
        self.program, self.run = program, Run(may_fit_unseen=bool(_BY_HAND.search(submission.code)))
        self.run.numbers = frozenset(program.numbers)
        self.run.may_have_garch = bool(_GARCH.search(submission.code))
        self._worker, self._submission, self._data, self._budget = worker, submission, data, budget
        self._watched, self._is_replay = watched, skipped is not None
        self._steps = program.steps[:steps]
        self._skipped = set(skipped or ())
        self._session: Session | None = None
        self._restarts, self._wants_pictures = 0, wants_pictures
        try:
            self._bring_up()
        except BaseException:
            self.close()
            raise

    @property
    def unreached(self) -> set[int]:
        return self._skipped | {number for failure in self.run.failures for number in failure.skipped[1:]}

    def replay(self, data: DataFiles, steps: int | None, rewriting: Rewriting) -> "Execution":
        program = self.program if rewriting == AS_WRITTEN else Program(self.program.document, rewriting)
        shared = (self._worker, self._submission, program, data, self._watched, self._budget)
        return Execution(*shared, skipped=self.unreached, steps=steps)

    def run_on(self, steps: int | None) -> None:
        """Goes on from where it was stopped early. `run` is then a new object, so that nothing stale is known of it."""
        wanted = self.program.steps[:steps]
        if len(wanted) <= len(self._steps):
            return
        self._steps, self.run = wanted, copy.copy(self.run)
        if self._session and self._session.is_open:
            all(self._run_step(index) for index in range(self.run.steps_done, len(wanted)))
        self._bring_up()

    def share_budget_with(self, other: "Execution") -> None:
        """What this has used so far is charged to the other's."""
        other._budget.left -= self._budget.limits.seconds - self._budget.left
        self._budget = other._budget

    def close(self) -> None:
        if self._session:
            self._session.close()

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        self.run_on(None)
        if not self._bring_up():
            return Outcome(error="The submission had no time left", was_stopped=True)
        try:
            reply = self._ask(Call(function, arguments, as_defined), _CallReply, _CALL_SHARE)
        except StoppedError as stopped:
            return Outcome(error=f"The code {stopped}", was_stopped=True)
        self._note_versions(reply.warnings, [reply.error] if reply.error else [])
        if reply.error:
            return Outcome(error=str(reply.error.text), place=self._place(reply.error))
        return Outcome(reply.value, changed_arguments=tuple(reply.changed))

    def _bring_up(self) -> bool:
        """Have a live process that has run every step. One that dies is rerun without what killed it."""
        while not (self._session and self._session.is_open):
            if self._budget.is_spent or self._restarts > _MOST_RESTARTS:
                for step in self._steps[self.run.steps_done :]:
                    self._fail(step.statements[0], "The submission had no time left", step.statements)
                self.run.steps_done = len(self._steps)
                return False
            self._restarts += 1
            self._start()
            all(self._run_step(index) for index in range(len(self._steps)))
        return True

    def _start(self) -> None:
        document = self._submission.document
        child = self._worker.child(self._submission.code)
        for name, content in self._data.contents.items():
            (child.folder / name).write_bytes(content)
        for name, content in {**self._submission.beside, **self._data.contents}.items():
            path = child.folder / "work" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        options = (self._worker.sandbox, self._budget.limits, self._data.are_clean)
        files = (self._submission.code, dict(self._submission.data_copies), self._wants_pictures)
        data_names, seed = tuple(self._data.contents), self.program.seed
        start = Start(child.folder, document.name, self._watched, *options, *files, data_names, seed)
        self._session = Session(self._worker, child, start)

    def _run_step(self, index: int) -> bool:
        """Whether the process survived."""
        statements = self._steps[index].statements
        if broken := next((s for s in statements if s.code is None), None):
            self._skip_unparsed(self._steps[index], broken)
        wanted = {s.number: s for s in statements if s.number not in self._skipped}
        if wanted:
            started = [next(iter(wanted))]
            request = self._request_for(self._steps[index], wanted)
            try:
                reply = self._ask(request, _StepReply, _STEP_SHARE, started.append)
                if reply.out_of_memory:  # Whatever filled the memory may still hold it.
                    self.close()
                    raise StoppedError(f"used more than {self._budget.limits.memory_mb} MB of memory")
            except StoppedError as stopped:
                culprit = wanted.get(started[-1], wanted[started[0]])
                rest = tuple(s for s in statements if s.number >= culprit.number)
                self._fail(culprit, f"The code {stopped}", rest)
                self._skipped.update(statement.number for statement in rest)
                return False
            if index >= self.run.steps_done:
                self._record(index, reply, wanted)
        self.run.steps_done = max(self.run.steps_done, index + 1)
        return True

    def _skip_unparsed(self, step: Step, broken: Statement) -> None:
        self._fail(broken, f"SyntaxError: {broken.syntax_error}", step.statements)
        self._skipped.update(statement.number for statement in step.statements)
        if sys.version_info < (3, 12) and _NEWER_SYNTAX.search(step.source):
            self.run.version_signs += self.run.failures[-1:]

    def _request_for(self, step: Step, wanted: dict[int, Statement]) -> RunStep:
        skips_asserts, source = self._is_replay and not self.program.may_catch_asserts, step.source.strip()
        is_cell = self.program.document.cells[0].number is not None
        return RunStep(
            tuple((n, (s.without_asserts if skips_asserts else s.code) or b"") for n, s in wanted.items()),
            stop_at_error=not self._is_replay,
            close_figures=is_cell,
            only_line=source if is_cell and re.fullmatch(r"\w+( [^=\n]*)?", source) else "",
        )

    def _record(self, index: int, reply: _StepReply, ran: dict[int, Statement]) -> None:
        for number, site, turn, lines, value in reply.sightings:
            if number in ran and 0 <= site < len(self.program.sites):
                self.run.see(value, self.program.sites[site], Spot(number, site, turn), index, lines)
        for name, value in reply.values.items():
            self.run.hold(name[:100], value, index, max(ran))
        if self._wants_pictures:
            self.run.pictures.update(reply.pictures)
        self.run.is_cut_short |= reply.is_full
        self.run.has_read_data |= reply.has_read_data
        self._note_versions(reply.warnings, reply.errors)
        for error in reply.errors:
            if statement := ran.get(error.statement):
                rest = tuple(s for s in ran.values() if s.number >= statement.number)
                located = dataclasses.replace(statement, place=self._place(error) or statement.place)
                self._fail(located, str(error.text), rest if error.stopped_step else rest[:1])
        for error in reply.asserts:
            if statement := ran.get(error.statement):
                failure = Failure(statement.number, self._place(error) or statement.place, str(error.text))
                self.run.failed_asserts.append(failure)

    def _note_versions(self, warnings: list[_Raised], errors: list[_Raised]) -> None:
        for raised in (*warnings[:10], *(error for error in errors if error.is_versioned)):
            if place := self._place(raised):
                failure = Failure(raised.statement, place, str(raised.text))
                kept = self.run.warnings if failure.text.startswith("FutureWarning") else self.run.version_signs
                if failure not in kept:
                    kept.append(failure)

    def _fail(self, statement: Statement, text: str, lost: tuple[Statement, ...]) -> None:
        if all(failure.statement != statement.number for failure in self.run.failures):
            self.run.failures.append(Failure(statement.number, statement.place, text, tuple(s.number for s in lost)))

    def _place(self, error: _Raised) -> Place | None:
        if error.cell is None or error.line is None or not 0 <= error.cell < len(self.program.document.cells):
            return None
        return self.program.place(error.cell, error.line)

    def _ask(self, request: RunStep | Call, reply_type: Any, share: float, *on_progress: Any) -> Any:
        assert self._session
        before = self._session.seconds_used()
        try:
            return self._session.ask(request, reply_type, self._budget.left * share, *on_progress)
        finally:
            self._budget.left -= self._session.seconds_used() - before
