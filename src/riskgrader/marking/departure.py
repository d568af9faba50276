"""For a wrong answer with no name: which of the student's steps still agrees with the solution, and which does not."""

import re
from collections.abc import Sequence

from riskgrader.marking.accounts import seen_at
from riskgrader.marking.context import Context
from riskgrader.marking.leaves import leaves_in
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.dependencies import dependencies_of
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Program
from riskgrader.runner.record import Sighting

_SAME = Tolerance(rel=1e-6)


def departure(candidate: Candidate, working: Sequence[Value], context: Context) -> str:
    """`working` is every value on the solution's way to this answer."""
    if not working or not (program := context.program):
        return ""
    steps = _steps_behind(candidate.sightings[0], program, context)
    agreeing = [step for step in steps if _agrees(step, working) or _reads_a_file(step, program)]
    later = [step for step in steps if step not in agreeing and (not agreeing or step.order > agreeing[-1].order)]
    if not later:
        return ""
    first = f"`{later[0].site.name}`, at {seen_at(later[0], program)}"
    if not agreeing:
        return f"your first step, {first}, already differs from ours"
    last = f"`{agreeing[-1].site.name}`, at {seen_at(agreeing[-1], program)}"
    return f"your work agrees with ours as far as {last}. The first step after it that we cannot match is {first}"


def _steps_behind(answer: Sighting, program: Program, context: Context) -> list[Sighting]:
    """The computed variables that it depends on, itself included, in order."""
    dependencies = dependencies_of(program)
    start = dependencies.at(answer.lines or [program.statements[answer.spot.statement].start])
    lines = {(unit.cell, line) for unit in dependencies.behind([start] if start else []) for line in unit.lines}
    kept = (seen for seen in context.run.sightings[: answer.order + 1] if seen.site.name and seen.lines)
    return [seen for seen in kept if seen.lines[-1] in lines and _is_computed(seen, program)]


def _is_computed(seen: Sighting, program: Program) -> bool:
    """Not a setting, and not a mere count of days."""
    values = (leaf.value for leaf in leaves_in(seen))
    return any(isinstance(each, Column) or not (abs(each) in program.numbers or each.is_integer()) for each in values)


def _reads_a_file(step: Sighting, program: Program) -> bool:
    cell, line = step.lines[-1]
    return any(re.search(r"read_csv|loadtxt|genfromtxt", text) for text in program.lines[cell][line - 1 : line])


def _agrees(step: Sighting, working: Sequence[Value]) -> bool:
    def is_known(value: Value) -> bool:
        alike = (each for each in working if isinstance(each, Column) == isinstance(value, Column))
        return any(_SAME.accepts(value, each) for each in alike)

    values = [leaf.value for leaf in leaves_in(step)]
    numbers = [value for value in values if not isinstance(value, Column)]
    return all(map(is_known, numbers)) if numbers else any(map(is_known, values))
