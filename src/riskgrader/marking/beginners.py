"""Names the Python slips that leave an answer empty or unfinished. Each needs evidence from the code or the run."""

import re
from dataclasses import replace

import numpy as np

from riskgrader.marking.answers import INCOMPLETE, Answer
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.recipes import Mistake, Slip, Trait
from riskgrader.marking.verdicts import Fault, State, Verdict
from riskgrader.runner.plain import Column, Plain
from riskgrader.runner.program import Program, Statement, overlaps
from riskgrader.runner.record import Failure


def _slip(name: str, diagnosis: str, hint: str) -> Mistake:
    return Mistake(name, "method", diagnosis, hint, traits=Trait.CHARGED_EACH_TIME)


NEVER_STARTED = _slip(
    "recursion-never-started",
    "has no values, because the recursion in `{name}` starts from NaN",
    "Each day is built from the day before, so one NaN spreads to all. Give the first day a value before the loop.",
)
NOT_ALIGNED = _slip(
    "index-not-aligned",
    "has no values, because what you assigned to it has another index",
    "pandas matches rows by their labels. Give both the same dates, or assign `.to_numpy()`.",
)
NO_RETURN = _slip(
    "missing-return",
    "gives nothing, because `{name}` has no `return` with a value",
    "A function hands back only what it returns. Printing a result does not.",
)
RETURN_IN_LOOP = _slip(
    "return-inside-loop",
    "stops after one step, because the `return` in `{name}` is inside its loop",
    "Indent the `return` as far as the `for`, so that it runs when the loop has finished.",
)
OUTSIDE_LOOP = _slip(
    "assignment-outside-loop",
    "holds only the last day's value",
    "The line that stores each day's value must be indented inside the loop, and store it at that day.",
)
STALE_CELL = _slip(
    "cells-out-of-order",
    "was not computed, because `{name}` is used before the code that defines it, at {place}",
    "It worked only because you ran the cells in another order. Move that code up, restart, and run from the top.",
)
EMPTY = _slip(
    "no-values",
    "has no values in it: they are all NaN",
    "Print each step until the NaNs appear. A recursion that starts from NaN stays NaN, a window that is longer than "
    "the data gives nothing, and pandas matches rows by their labels when you assign.",
)
SLIPS = (EMPTY, NEVER_STARTED, NOT_ALIGNED, NO_RETURN, RETURN_IN_LOOP, OUTSIDE_LOOP, STALE_CELL)
_RECURSION = re.compile(r"\b(\w+)(?:\.i?loc)?\[\w+(?: *\+ *1)?\] *=.{0,400}\b\1(?:\.i?loc)?\[|\b(\w+) *=.{0,400}\b\2\b")


def with_slip_named(criterion: Criterion, verdict: Verdict, cause: Failure | None, context: Context) -> Verdict:
    """`cause` is the error, if any, that stopped the answer."""
    program = context.program
    is_explained = any(fault.mistake not in (None, INCOMPLETE) and not cause for fault in verdict.faults)
    if is_explained or not (verdict.state in ("wrong", "error") or verdict.is_blank):
        return verdict
    if not program:
        return _named_from_values(criterion, verdict, context)
    targets = criterion.targets(context.settings)
    setters = [s for s in program.statements if any(overlaps(target, targets) for target in s.stores)]
    slip = _of_error(cause, program) if cause else None
    slip = slip or _of_functions(criterion, verdict, cause, setters, program)
    if not (slip or cause) and isinstance(criterion, Answer) and setters:
        slip = _of_blank(setters[-1], program, context) if verdict.is_blank else _of_loop(criterion, verdict, context)
    if not slip:
        return verdict
    first = verdict.faults[0]
    fault = Fault.of(slip, f"the error is at {cause}" if cause else "", first.example)
    state: State = "error" if verdict.state == "error" else "wrong"
    return replace(verdict, state=state, faults=[replace(fault, place=first.place)], difference="", is_junk=True)


def _named_from_values(criterion: Criterion, verdict: Verdict, context: Context) -> Verdict:
    """For live variables, whose code is not read."""
    returned = [outcome.value for outcome in context.calls.get(criterion, {}).values() if not outcome.error]
    if verdict.is_blank:
        slip = Slip(EMPTY, {})
    elif returned and all(value is None for value in returned):
        slip = Slip(NO_RETURN, {"name": criterion.name})
    else:
        return verdict
    return replace(
        verdict, state="wrong", faults=[Fault.of(slip, example=verdict.faults[0].example)], difference="", is_junk=True
    )


def _of_error(cause: Failure, program: Program) -> Slip | None:
    if unknown := re.match(r"NameError: name '(\w+)'", cause.text):
        setters = [s for s in program.statements if (unknown[1], None) in s.stores - s.reads]
        if setters and setters[0].number > cause.statement:
            return Slip(STALE_CELL, {"name": unknown[1], "place": setters[0].place})
    return None


def _of_functions(
    criterion: Criterion, verdict: Verdict, cause: Failure | None, setters: list[Statement], program: Program
) -> Slip | None:
    if cause and "NoneType" not in cause.text and "Length of values" not in cause.text:
        return None
    read = {name for statement in setters[-1:] for name, _ in statement.reads} - {criterion.name}
    is_empty = bool(cause) or verdict.is_blank or not verdict.is_readable
    for function in {f.name: f for f in program.functions}.values():  # The last definition of each.
        if function.name in read or (function.name == criterion.name and verdict.form is not None):
            if function.returns == "never" and is_empty:
                return Slip(NO_RETURN, {"name": function.name})
            if function.returns == "in its loop":
                return Slip(RETURN_IN_LOOP, {"name": function.name})
    return None


def _of_blank(setter: Statement, program: Program, context: Context) -> Slip | None:
    seen = [s for s in context.run.sightings if s.spot.statement <= setter.number]
    assigned = [s.value for s in seen if s.spot.statement == setter.number and "[" in s.site.label and not s.site.name]
    if assigned and _filled(assigned[-1]) > 0.5:
        return Slip(NOT_ALIGNED, {})
    code = "\n".join(step.source for step in program.steps if step.statements[0].number <= setter.number)
    for name in reversed([match[1] or match[2] for match in _RECURSION.finditer(code)]):
        last = next((s.value for s in reversed(seen) if s.site.label == name), None)
        is_lost = _filled(last) < 0.01 if isinstance(last, Column) else isinstance(last, float) and np.isnan(last)
        if is_lost and re.search(r"(?m)^[ \t]*for\b", code):
            return Slip(NEVER_STARTED, {"name": name})
    return None


def _of_loop(criterion: Answer, verdict: Verdict, context: Context) -> Slip | None:
    field = criterion.fields[0]
    got, right = verdict.values.get(field.key), next(iter(criterion.recipes(context)), None)
    if not (isinstance(got, Column) and len(got) > 2 and right and right.is_computable()):
        return None
    want, rest = right.values().get(field.key), got.values[len(got) // 2 : -1]
    is_alone = not np.nan_to_num(rest).any() or bool((rest == got.values[-1]).all())
    is_last = isinstance(want, Column) and field.tolerance.accepts(float(got.values[-1]), float(want.values[-1]))
    is_telling = bool(got.values[-1])  # A last day of 0 is what an empty series has too.
    return Slip(OUTSIDE_LOOP, {}) if is_alone and is_last and is_telling else None


def _filled(value: Plain) -> float:
    return float(np.isfinite(value.values).mean()) if isinstance(value, Column) and len(value) else 0.0
