"""Writes each task's marking scheme at the end of its module's docstring: `python -m tests.checks.schemes`."""

import importlib
import re
import textwrap
from collections import defaultdict
from pathlib import Path

from riskgrader import checks
from riskgrader.courses.builtin import COURSE

OPENING = "Marking scheme (generated)"
MODULES = sorted(Path(checks.__file__).resolve().parent.glob("week*/task*.py"))


def with_its_scheme(path):
    """The module's text, as it should be."""
    exercise = importlib.import_module(f"riskgrader.checks.{path.parent.name}.{path.stem}").EXERCISE
    settings = COURSE.weeks[path.parent.name]()
    docstring, code = re.fullmatch(r'"""(.*?)"""(.*)', path.read_text("utf-8"), re.DOTALL).groups()
    items = [*points(exercise, settings), *mistakes(exercise)]
    lines = [textwrap.fill(item, 120, subsequent_indent="  ", break_on_hyphens=False) for item in items]
    return "\n".join([f'"""{docstring.partition(OPENING)[0].strip()}', "", OPENING, *lines, f'"""{code}'])


def points(exercise, settings):
    whole = sum(answer.weight for answer in exercise.answers)
    alike = defaultdict(list)
    for answer in exercise.answers:
        alike[exercise.points * answer.weight / whole, closeness(answer)].append(answer.label(settings))
    for (share, within), labels in alike.items():
        each = " each" if len(labels) > 1 else ""
        yield f"- {share:.3g} of {exercise.points:g} points{each}: {', '.join(labels)}{within}."
    if function := exercise.function:
        yield f"- Or all of them for {function.label(settings)}{closeness(function)}. With both, the lower mark counts."
    if exercise.written:
        yield f"- {exercise.written.points:g} points besides for the written part, which a person marks by its rubric."


def closeness(answer):
    by_tolerance = defaultdict(list)
    for field in getattr(answer, "fields", ()):
        if field.judged and not field.is_a_word:
            by_tolerance[in_words(field.tolerance)].append(field.title or field.key)
    if len(by_tolerance) == 1:
        return f", {next(iter(by_tolerance))}"
    return "".join(f"; {' and '.join(names)} {within}" for within, names in by_tolerance.items())


def in_words(tolerance):
    limits = [f"{100 * tolerance.rel:g}%"] if tolerance.rel else []
    limits += [f"{tolerance.abs:g}"] if tolerance.abs > 1e-9 else []
    rounding = f" or rounded to {tolerance.decimals}+ places" if tolerance.decimals is not None else ""
    return (f"within {' + '.join(limits)}" if limits else "exact") + rounding


def mistakes(exercise):
    by_credit = defaultdict(set)
    for part in exercise.parts:
        for mistake in part.catalogue():
            by_credit[mistake.credit].add(mistake.name)
    for credit in sorted(by_credit, reverse=True):
        yield f"- An answer keeps {credit:.0%} with: {', '.join(sorted(by_credit[credit]))}."
    if by_credit:
        yield "- Two mistakes multiply, one that was charged earlier is free, and one with no name is held."


if __name__ == "__main__":
    for module in MODULES:
        module.write_text(with_its_scheme(module), "utf-8")
