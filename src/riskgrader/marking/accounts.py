"""Tells a person what was taken as each answer, and why."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.tolerance import Value, day_name, figure
from riskgrader.marking.verdicts import Candidate, Considered, Verdict
from riskgrader.runner.documents import Place
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Program
from riskgrader.runner.record import Sighting

Verdicts = Mapping[Criterion, Verdict]

_A_VARIABLE = re.compile(r"""\w+(\[("[^"(]*"|'[^']*'|[\d.]+)\])*""")
_MOST_CONSIDERED = 12


def found(verdicts: Verdicts, context: Context) -> list[str]:
    """What was taken as each answer that was not under the task's own name, and where."""
    lines = []
    tables = set()
    for criterion, verdict in verdicts.items():
        if verdict.attempt and criterion.whole in tables:
            continue  # One cell is enough to show which table was taken.
        tables.add(criterion.whole if verdict.attempt else None)
        title = criterion.title(context.settings).replace("the ", "your ", 1)
        if verdict.attempt and verdict.is_by_value and verdict.is_scored:
            value = _described(verdict.attempt, context.program)
            # A rate shows a count, and is not one.
            is_the_main_figure = verdict.attempt.fields[0].key in verdict.values
            lines.append(f"We took {value} as {title}." if is_the_main_figure else f"We judged {title} by {value}.")
        elif verdict.proof and verdict.is_scored and criterion.is_sought:
            lines.append(f"We judged {title} by {_described(verdict.proof, context.program)}.")
    return lines


def rivals(verdicts: Verdicts, context: Context) -> list[str]:
    """For a task that is held: the versions that a person must choose between."""
    lines = []
    for verdict in (verdict for verdict in verdicts.values() if any(each.is_rival for each in verdict.considered)):
        between = [each for each in verdict.considered if each.reason or each.is_rival]
        day = _day_of_widest_gap([each.candidate for each in between])
        lines += [_account(each, context.program, day) for each in between]
    return list(dict.fromkeys(lines))


def _day_of_widest_gap(candidates: Sequence[Candidate]) -> Column | None:
    """Two series can differ on so few days that their summaries are the same."""
    series = [value for candidate in candidates for value in candidate.values.values() if isinstance(value, Column)]
    if len(series) < 2 or series[0].dates is None:
        return None
    gaps = np.nan_to_num(np.abs(series[0].values - series[1].on_days_of(series[0])))
    at = int(gaps.argmax())
    return series[0][at : at + 1]


def considered(verdicts: Verdicts, context: Context) -> list[str]:
    lines = []
    for criterion, verdict in verdicts.items():
        is_unused_form = isinstance(criterion, FunctionAnswer) and not verdict.is_answered
        if (criterion.is_optional or is_unused_form) and not verdict.considered:
            continue
        lines.append(f"For {criterion.title(context.settings)}:")
        for each in verdict.considered[:_MOST_CONSIDERED]:
            outcome = f"Chosen, because it {each.reason}." if each.reason else "Not chosen."
            lines.append(f"  {_account(each, context.program)} {outcome}")
        if not verdict.considered:
            lines.append(f"  {_without_a_choice(verdict)}")
    return lines


def _without_a_choice(verdict: Verdict) -> str:
    if verdict.proof:
        return "It was not seen, so it is judged by a later value that depends on it."
    if verdict.state == "in prose":
        return "It is left to the person who marks your words."
    return (
        "There was nothing to choose between."
        if verdict.is_answered
        else "We found no value that could be this answer."
    )


def _account(version: Considered, program: Program | None, day: Column | None = None) -> str:
    series = next((value for value in version.candidate.values.values() if isinstance(value, Column)), None)
    if day and series:
        summary = f"{figure(float(series.on_days_of(day)[0]))} on {day_name(day, 0)}"
    else:
        summary = _summaries(version.candidate)
    text = f"{_described(version.candidate, program)} ({summary}) {version.judged}."
    return text[0].upper() + text[1:]


def _described(candidate: Candidate, program: Program | None) -> str:
    """Code is quoted only if it is a variable, as the student wrote it."""
    if variable := next((leaf for leaf in candidate.leaves if leaf.sighting.site.name and candidate.is_daily), None):
        is_unnamed = not _A_VARIABLE.fullmatch(candidate.label)
        candidate = replace(candidate, label=variable.code, sightings=[variable.sighting]) if is_unnamed else candidate
    sighting = candidate.sightings[0]
    kinds = {"drawn": "the line drawn", "fitted": "the fit", "shown": "the value shown"}
    what = (
        f"`{candidate.label}`" if _A_VARIABLE.fullmatch(candidate.label) else kinds.get(sighting.site.how, "the value")
    )
    return f"{what} at {seen_at(sighting, program)}" if program else what


def seen_at(sighting: Sighting, program: Program) -> Place:
    own = [program.place(cell, line) for cell, line in sighting.lines if 0 <= cell < len(program.document.cells)]
    return own[-1] if own else program.statements[sighting.spot.statement].place


def numbers(criteria: Iterable[Criterion], verdicts: Verdicts, context: Context) -> str:
    """The student's own figures, for the person who marks their words."""
    lines = []
    for criterion in criteria:
        verdict, words = verdicts.get(criterion), criterion.held(context)
        if verdict and verdict.state == "in prose":
            lines += [f"Expected for {name}: {_words(value)}" for name, value in criterion.expected(context).items()]
        elif verdict and verdict.attempt:
            called = criterion.title if verdict.is_by_value else criterion.label
            lines.append(f"{called(context.settings).removeprefix('the ')}: {_summaries(verdict.attempt)}")
        elif isinstance(words, str | float) or (isinstance(words, dict) and {*map(type, words.values())} <= {str}):
            lines.append(f"{criterion.called(context.settings)}: {_words(words)[:300]}")
    return "\n".join(dict.fromkeys(lines))


def _words(expected: Any) -> str:
    if isinstance(expected, dict):
        return ", ".join(f"{key} {_words(value)}" for key, value in expected.items())
    return figure(expected) if isinstance(expected, float) else str(expected)


def _summaries(candidate: Candidate) -> str:
    fields = (field for field in candidate.fields if field.judged and field.key in candidate.values)
    return ", ".join(f"{field.title} {_summary(candidate.values[field.key])}".strip() for field in fields)


def _summary(value: Value) -> str:
    if not isinstance(value, Column):
        return figure(value)
    finite = value.values[np.isfinite(value.values)]
    return f"mean {finite.mean():.4g}, from {finite.min():.4g} to {finite.max():.4g}" if len(finite) else "no values"
