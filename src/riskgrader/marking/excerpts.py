"""The lines of code that bear on a task, and the one that a fault is known to be on."""

import re
from collections.abc import Iterable, Mapping, Sequence

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.general_slips import ANOTHER_ANSWER, OTHER_DATAS_ANSWER
from riskgrader.marking.verdicts import Candidate, Fault, Verdict
from riskgrader.runner.dependencies import Unit, dependencies_of
from riskgrader.runner.documents import Place
from riskgrader.runner.program import Program, overlaps
from riskgrader.runner.record import Failure, Sighting

Verdicts = Mapping[Criterion, Verdict]

_MOST_LINES, _MOST_CHARACTERS = 80, 400
_MOST_LISTED = 3000


def listing(program: Program) -> list[tuple[int | None, int, str]]:
    """All the code, by cell and line. It says where it is cut short."""
    lines = [(cell, line, text) for cell, texts in enumerate(program.lines) for line, text in enumerate(texts, 1)]
    lines = [each for each in lines if each[2].strip()]
    if len(lines) > _MOST_LISTED:
        cell, line, _ = lines[_MOST_LISTED]
        lines[_MOST_LISTED:] = [(cell, line, f"# The other {len(lines) - _MOST_LISTED:,} lines are not shown.")]
    places = ((program.place(cell, line), text) for cell, line, text in lines)
    return [(place.cell, place.line, _shortened(text)) for place, text in places]


def _shortened(line: str) -> str:
    return line if len(line) <= _MOST_CHARACTERS else line[:_MOST_CHARACTERS] + " ..."


def _is_another_answer(verdict: Verdict) -> bool:
    return any(fault.mistake in (ANOTHER_ANSWER, OTHER_DATAS_ANSWER) for fault in verdict.faults)


def _may_be_mislabelled(verdict: Verdict) -> bool:
    """Whether the fault may be in how the values are reported, and not in how they are computed."""
    if verdict.doubt:
        return True
    is_computed_wrongly = verdict.is_diagnosed and not (verdict.is_other_work or _is_another_answer(verdict))
    return verdict.state != "right" and not is_computed_wrongly


def _read_from(candidate: Candidate) -> Sequence[Sighting]:
    """A named table is seen again whenever it gains a column, and only its first sighting set this answer."""
    return candidate.sightings[: 1 if candidate.is_named else 3]


class Excerpts:
    def __init__(self, program: Program, context: Context, causes: Mapping[Criterion, Failure]) -> None:
        self._program, self._context, self._causes = program, context, causes
        self._dependencies = dependencies_of(program)

    def lines(self, exercise: Exercise, verdicts: Verdicts, is_held: bool) -> dict[tuple[int | None, int], str]:
        """The task's code, by cell and line. If some answers are wrong, only the code behind those."""
        scored = [part for part in exercise.parts if verdicts[part].is_scored and verdicts[part].state != "missing"]
        wrong = [part for part in scored if verdicts[part].state != "right" or verdicts[part].doubt]
        starts = [calls for part in wrong or scored for calls in self._starts(part, verdicts[part])]
        has_gap = any(verdicts[part].state == "missing" and verdicts[part].is_scored for part in exercise.answers)
        if has_gap and (is_held or scored) and exercise.function not in scored:
            starts += self._section(exercise, is_held and not scored)
        found = self._text(self._dependencies.behind(starts))
        return dict(sorted(list(found.items())[:_MOST_LINES], key=lambda item: (item[0][0] or 0, item[0][1])))

    def place(self, fault: Fault, criterion: Criterion, verdict: Verdict) -> Place | None:
        """The fault's own place, or else the only line behind the answer that fits the mistake's pattern."""
        if fault.place or not (fault.mistake and fault.mistake.where):
            return fault.place
        behind = self._text(self._dependencies.behind(self._starts(criterion, verdict)))
        fitting = [at for at, text in behind.items() if re.search(fault.mistake.where, text.partition("#")[0])]
        return Place(*fitting[0]) if len(fitting) == 1 else None

    def _starts(self, criterion: Criterion, verdict: Verdict) -> list[Sequence[Unit]]:
        """The code to trace an answer back from. Each start is a chain of calls."""
        starts: list[Sequence[Unit]] = []
        if cause := self._causes.get(criterion):
            starts.append(self._start_of_failure(cause))
        rivals = (each.candidate for each in verdict.considered if each.is_rival)
        for candidate in filter(None, (verdict.attempt or verdict.proof, *rivals)):
            starts += self._starts_of_candidate(candidate, verdict)
        if verdict.evidence:
            starts += map(self._calls, verdict.evidence)
        if not starts:
            starts = self._starts_by_name(criterion, verdict)
        return [calls for calls in starts if calls]

    def _start_of_failure(self, failure: Failure) -> list[Unit]:
        """The statement that failed, and then the code that raised the error."""
        statement = self._dependencies.at([self._program.statements[failure.statement].start])
        raised = [unit for unit in self._dependencies.units if self._holds(unit, failure.place)]
        return [*statement, *raised]

    def _starts_of_candidate(self, candidate: Candidate, verdict: Verdict) -> list[Sequence[Unit]]:
        # A series may be reported in a figure with many others, whose code would all be pulled in.
        if candidate.is_daily and not _may_be_mislabelled(verdict):
            sightings = _read_from(candidate)
        else:
            sightings = self._sightings(candidate)
        return [start for seen in sightings for start in self._from(seen)]

    def _starts_by_name(self, criterion: Criterion, verdict: Verdict) -> list[Sequence[Unit]]:
        """For an answer with no sighting, such as a function or a typed word: where its name was last set."""
        units = self._dependencies.units
        own_name = verdict.form and verdict.form.name
        wanted = [(own_name, None)] if own_name else criterion.targets(self._context.settings)
        setters = [unit for unit in units if any(overlaps(each, wanted) for each in unit.stores)]
        if not setters:
            return []
        last = setters[-1]
        return [[last], *([last, unit] for unit in units if last in unit.around)]

    def _sightings(self, candidate: Candidate) -> list[Sighting]:
        """Where it is read from, and where the task's section reports it."""
        scene = self._context.scene
        assert scene
        reported = [leaf.sighting for leaf in candidate.leaves if leaf.is_reported]
        best = max(reported, key=lambda seen: (scene.section(seen, self._context.task), -seen.order), default=None)
        return [*filter(None, [best]), *_read_from(candidate)]

    def _from(self, sighting: Sighting) -> list[Sequence[Unit]]:
        """The starts for one sighting. A value that a loop fills is seen at its head, so the body is added."""
        calls = self._calls(sighting)
        filled = (sighting.site.label, None)
        inside = (unit for unit in self._dependencies.units if calls and calls[-1] in unit.around)
        return [calls, *([*calls, unit] for unit in inside if overlaps(filled, unit.stores))]

    def _calls(self, sighting: Sighting) -> list[Unit]:
        if calls := self._dependencies.at(sighting.lines):
            return calls
        # It was seen only after the code had run, so take the last statement that sets its name.
        statements = self._program.statements[: sighting.spot.statement + 1]
        setters = (each for each in reversed(statements) if overlaps((sighting.site.name, None), each.stores))
        return self._dependencies.at([next(setters, statements[-1]).start])

    def _section(self, exercise: Exercise, with_signs: bool) -> list[Sequence[Unit]]:
        """The code under the task's heading, or else whatever looks like an attempt at it."""
        scene, units = self._context.scene, self._dependencies.units
        assert scene
        headed = [unit for unit in units if exercise.id in scene.outline.tasks_at((unit.cell, unit.lines.start))]
        if not headed and with_signs:
            texts = ((unit, "\n".join(self._text([unit]).values())) for unit in units)
            headed = [unit for unit, text in texts if exercise.has_telltale_code(text, self._context.settings)]
        return [[unit] for unit in headed]

    def _holds(self, unit: Unit, place: Place) -> bool:
        return any(self._program.place(unit.cell, line) == place for line in unit.lines)

    def _text(self, units: Iterable[Unit]) -> dict[tuple[int | None, int], str]:
        found = {}
        for unit in units:
            source = self._program.lines[unit.cell]
            for line in (line for line in unit.lines if line <= len(source)):
                text, place = source[line - 1], self._program.place(unit.cell, line)
                if text.strip() and not text.lstrip().startswith("#"):
                    found[place.cell, place.line] = _shortened(text)
        return found
