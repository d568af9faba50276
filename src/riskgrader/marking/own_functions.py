"""Finds the function that answers a task, when the student has given it another name."""

from collections.abc import Callable, Iterator
from itertools import permutations

from riskgrader.marking.cases import ARRAY, SERIES, Form
from riskgrader.marking.context import Context
from riskgrader.marking.scene import Section
from riskgrader.runner.plain import Signature
from riskgrader.runner.requests import function_key

_MOST_REORDERED = 5  # Arguments.


def own_function(count: int, is_right: Callable[[Form], bool], context: Context) -> Form | None:
    """Any that gives the right results for `count` arguments, or else the last that stands under the task."""
    suitable = defined_here(context)
    callable_ones = [name for name in _defined(context) if _takes(name, count, context)]
    here = [name for name in callable_ones if name in suitable]
    orders = permutations(range(count)) if count <= _MOST_REORDERED else []
    as_asked = (Form(container, name=name) for name in [*here, *callable_ones] for container in (SERIES, ARRAY))
    reordered = (Form(SERIES, name=name, order=order) for order in orders for name in here)
    found = next(filter(is_right, as_asked), None) or next(filter(is_right, reordered), None)
    return found or (Form(SERIES, name=here[0]) if here else None)


def defined_here(context: Context) -> list[str]:
    """The functions in the task's section, last first."""
    scene, program = context.scene, context.program
    if not (scene and program):
        return []
    sections = {each.name: scene.section_at((each.cell, each.lines.start), context.task) for each in program.functions}
    return [name for name in _defined(context) if sections.get(name) == Section.OWN]


def _defined(context: Context) -> Iterator[str]:
    for key in reversed(context.run.held):
        if (name := key.removesuffix("()")) != key and isinstance(context.run.last(key), Signature):
            yield name


def _takes(name: str, count: int, context: Context) -> bool:
    signature = context.run.last(function_key(name))
    return isinstance(signature, Signature) and signature.takes(count)
