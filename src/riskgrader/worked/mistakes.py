"""The likely mistakes in one answer of a worked solution: each is one small edit to a step behind it."""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from riskgrader.authoring.computing import Computation
from riskgrader.marking.recipes import Changes, Evidence, Mistake, Trait
from riskgrader.worked import slips_of_arithmetic as arithmetic
from riskgrader.worked import slips_of_calls as calls
from riskgrader.worked import slips_of_indexes as indexes
from riskgrader.worked.editing import Edit, Idea
from riskgrader.worked.site import Site

Edits = tuple[Edit, ...]
Open = Callable[[Computation, Edits], bool]  # Whether these edits can be made in that computation, and would matter.

# The commonest kinds come first, since slow solutions can afford only a few.
_KINDS_OF_SLIP = (
    calls.of_returns,
    calls.of_dropped_steps,
    calls.of_defaults,
    calls.of_windows,
    calls.of_regressions,
    indexes.of_indexes,
    arithmetic.of_numbers,
    calls.of_like_functions,
    arithmetic.of_arithmetic,
    calls.of_options,
    arithmetic.of_names,
)
_MOST_OWN_NUMBERS = 8
_OFFERS_A_CHOICE = re.compile(r"(?i)\beither\b|will do|accept|(is|are) fine|you (may|like|prefer)|does not matter")
TYPED_INPUT = Idea(
    "typed-input",
    "hard-coded",
    "is computed from a typed {number:g}, and not from your `NAME`",
    "Use the variable, so that the result follows the data and keeps all its digits.",
    0.5,
    True,
)


def ideas_at(sites: Sequence[Site]) -> list[tuple[Edit, Idea]]:
    """For the nodes of one statement."""
    found = []
    for slips in _KINDS_OF_SLIP:
        for at, site in enumerate(sites):
            edits = ((Edit(site.statement.number, at, code), idea) for code, idea in slips(site) if code != site.code)
            found += list(edits)
    return found


def in_other_units(site: Site, is_a_share: bool) -> list[tuple[Edit, Idea]]:
    """Of the answer itself, whose expression is at the site."""
    hint = "Follow the units through each step: decimals or percent, daily or yearly."
    # A share may be given in percent unless the task says not to.
    told = (
        r"(?i)decimal|not (in )?percent|in (euro|dollar|pound)|amount|percent(age)? (points|terms|returns)|in percent"
    )
    in_percent = Idea("in-percent", "units", "is in percent", hint, 0.5, ruled_out_by=told, is_presentation=True)
    changes = [
        ("-", Idea("wrong-sign", "sign", "has the wrong sign", "Look for a missing or extra minus.", 0.5)),
        (
            "100 * ",
            in_percent if is_a_share else replace(in_percent, diagnosis="is 100 times too large", ruled_out_by=""),
        ),
        ("0.01 * ", Idea("too-small", "units", "is a hundredth of what it should be", hint, 0.5, is_presentation=True)),
    ]
    for days in (250, 252) if not re.search(r"\b25[02]\b", site.code) else ():
        annual = Idea("annualised", "units", "is annualised", hint, 0.5, is_presentation=True)
        changes += [(f"{days} ** 0.5 * ", annual), (f"{days} * ", annual)]
    at = site.statement.nodes.index(site.node)
    return [(Edit(site.statement.number, at, f"{factor}({site.code})"), idea) for factor, idea in changes]


def is_accepted(idea: Idea, words: str) -> bool:
    """`words` are all that students are told. A sentence that offers a choice rules nothing out."""
    if not idea.ruled_out_by:
        return idea.is_always_accepted
    about_it = [sentence for sentence in re.split(r"(?<=[.;])\s", words) if re.search(idea.ruled_out_by, sentence)]
    return all(_OFFERS_A_CHOICE.search(sentence) for sentence in about_it)


def grouped(edits: Iterable[tuple[Edit, Idea]], own: Collection[int]) -> dict[Idea, list[Edits]]:
    """Each way of acting on an idea: in one place, in all of the task's `own` statements, or everywhere."""
    ways: dict[Idea, list[Edits]] = {}
    for edit, idea in edits:
        ways.setdefault(idea, []).append((edit,))
    for idea, each in ways.items():
        everywhere = tuple({edit.key: edit for (edit,) in reversed(each)}.values())
        in_the_task = tuple(edit for edit in everywhere if edit.statement in own)
        ways[idea] = list(dict.fromkeys(filter(None, [*each, in_the_task, everywhere])))
    return ways


def as_changes(edits: Edits) -> dict[str, Any]:
    return {edit.key: edit for edit in edits}


@dataclass(frozen=True)
class _Ways:
    ways: Sequence[Edits]
    is_open: Open

    def __call__(self, base: Computation) -> list[Changes]:
        return [as_changes(edits) for edits in self.ways if self.is_open(base, edits)]


def mistake_of(idea: Idea, ways: Sequence[Edits], is_open: Open) -> Mistake:
    diagnosis = idea.diagnosis.replace("{", "{{").replace("}", "}}")
    return Mistake(idea.name, idea.kinds, diagnosis, idea.hint, _Ways(ways, is_open), idea.credit, traits=_traits(idea))


def _traits(idea: Idea) -> Trait:
    traits = Trait.GENERATED | (Trait.NONE if idea.is_an_attempt else Trait.MAY_BE_EXTRA)
    return traits | Trait.PRESENTATION if idea.is_presentation else traits


@dataclass(frozen=True)
class _OwnNumbers:
    """A number in the solution may have been replaced by any that only the student's code has."""

    places: Sequence[tuple[int, int]]  # Each statement and node that has it.
    value: float
    within: float  # The largest factor by which theirs may differ.
    solutions_own: frozenset[float]
    is_open: Open

    def __call__(self, base: Computation, evidence: Evidence) -> Iterator[Changes]:
        written = (evidence.run.numbers if evidence.run else frozenset()) - self.solutions_own
        near = [number for number in written if number and 1 / self.within < number / abs(self.value) < self.within]
        for number in sorted(near, key=lambda number: abs(number - abs(self.value)))[:_MOST_OWN_NUMBERS]:
            signed = number if self.value > 0 else -number
            edits = tuple(Edit(statement, node, f"({signed!r})") for statement, node in self.places)
            for way in dict.fromkeys([*((edit,) for edit in edits[:3]), edits]):
                if self.is_open(base, way):
                    yield {**as_changes(way), "number": signed}


def with_own_numbers(sites: Sequence[Site], computed: Mapping[str, float], is_open: Open) -> Iterator[Mistake]:
    """`computed` are the variables that the solution works out from the data, which a student may have typed."""
    own = frozenset(site.node.value for site in sites if arithmetic.is_a_setting(site) and hasattr(site.node, "value"))
    places: dict[tuple[Idea, float, float], list[tuple[int, int]]] = {}
    for site in sites:
        node, place = site.node, (site.statement.number, site.statement.nodes.index(site.node))
        if isinstance(node, ast.Constant) and arithmetic.is_a_setting(site) and node.value not in (0, 1, 2, 0.5):
            places.setdefault((arithmetic.other_number(site, "{number:,g}"), site.node.value, 10.5), []).append(place)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and computed.get(node.id):
            idea = replace(TYPED_INPUT, diagnosis=TYPED_INPUT.diagnosis.replace("NAME", node.id))
            places.setdefault((idea, computed[node.id], 1.3), []).append(place)
    for (idea, value, within), at in places.items():
        fitted = _OwnNumbers(at, value, within, own, is_open)
        yield Mistake(
            idea.name, idea.kinds, idea.diagnosis, idea.hint, (), idea.credit, traits=_traits(idea), fitted=fitted
        )
