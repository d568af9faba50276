"""What the words beside a value say that it is: its keys, its printed caption, its legend and its name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from riskgrader.marking.fields import Field, Term
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Recipe

Claims = Mapping[str, frozenset[Any]]  # For each step of a recipe, the values that some words name.


@dataclass(frozen=True, eq=False)
class Label:
    """Text that the student wrote can count against a value. The name of a variable cannot, since names go stale."""

    by_text: Claims
    by_name: Claims
    quantity: str  # The text that touches it and names any quantity, such as a rate or an AIC.
    name: str  # The variable, if the value is the whole of one.

    def contradicts(self, recipe: Recipe, field: Field, ignored: Collection[str] = ()) -> bool:
        steps = ((_step(step, recipe, field), named) for step, named in self.by_text.items() if step not in ignored)
        return any(value and value not in named for value, named in steps)

    def names_another_quantity(self, field: Field) -> bool:
        return bool(self.quantity and field.words) and not _has(f"{field.words}|{field.kin or '$^'}", self.quantity)

    def calls_it(self, field: Field) -> bool:
        return bool(field.words) and _has(field.words, self.quantity or self.name)

    def fit(self, recipe: Recipe, field: Field) -> int:
        """How many things about the answer it names."""
        claims = {**self.by_name, **self.by_text}
        return sum(_step(step, recipe, field) in named for step, named in claims.items()) + int(self.calls_it(field))


def _step(name: str, recipe: Recipe, field: Field) -> Any:
    return next((term.value for term in field.terms if term.step == name), None) or recipe.step(name)


class Vocabulary:
    def __init__(self, terms: Sequence[Term], fields: Sequence[Field]) -> None:
        self._terms = tuple(dict.fromkeys([*terms, *(term for field in fields for term in field.terms)]))
        self._quantities = "|".join(sorted({field.words for field in fields if field.words})) or "$^"
        self._labels: dict[tuple[object, ...], Label] = {}

    def label(self, leaf: Leaf) -> Label:
        """For each step, the nearest text that names it decides. Equal words give the very same object."""
        site, captions = leaf.sighting.site, leaf.sighting.captions
        if (key := (leaf.path, captions, site.label)) not in self._labels:
            keys = [key for key in reversed(leaf.path) if isinstance(key, str)]
            touching = keys if leaf.path else captions[:1]
            quantity = " | ".join(text for text in touching if _has(self._quantities, text))
            by_text: dict[str, frozenset[Any]] = {}
            for text in reversed([*keys, *captions]):
                by_text |= _claims(self._terms, text)
            name = site.label if site.label.isidentifier() and not leaf.path else ""
            self._labels[key] = Label(by_text, _claims(self._terms, site.label), quantity, name)
        return self._labels[key]


@lru_cache(maxsize=20_000)
def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text.replace("_", " "), re.IGNORECASE))


def _claims(terms: tuple[Term, ...], text: str) -> Claims:
    claims: dict[str, frozenset[Any]] = {}
    for term in terms if text else ():
        if _has(term.pattern, text):
            claims[term.step] = claims.get(term.step, frozenset()) | {term.value}
    return claims
