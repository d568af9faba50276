"""What the words beside a value say that it is: its keys, its printed caption, its legend and its name."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from riskgrader.marking.fields import Field, Term
from riskgrader.marking.leaves import Leaf, Path
from riskgrader.marking.recipes import Recipe

Named = Mapping[str, frozenset[Any]]  # For each step of a recipe, the values that some words name.


@dataclass(frozen=True, eq=False)
class Claims:
    """Text that the student wrote can count against a value. The name of a variable cannot, since names go stale."""

    by_text: Named
    by_name: Named

    def contradict(self, recipe: Recipe, field: Field, ignored: Collection[str] = ()) -> bool:
        steps = ((_step(step, recipe, field), named) for step, named in self.by_text.items() if step not in ignored)
        return any(value and value not in named for value, named in steps)

    def fit(self, recipe: Recipe, field: Field) -> int:
        """How many of the recipe's steps they name."""
        return sum(_step(step, recipe, field) in named for step, named in {**self.by_name, **self.by_text}.items())


@dataclass(frozen=True, eq=False)
class Label:
    claims: Claims
    quantity: str  # The text that touches it and names any quantity, such as a rate or an AIC.
    name: str  # The variable, if the value is the whole of one.

    def names_another_quantity(self, field: Field) -> bool:
        return bool(self.quantity and field.words) and not _has(f"{field.words}|{field.kin or '$^'}", self.quantity)

    def calls_it(self, field: Field) -> bool:
        return bool(field.words) and _has(field.words, self.quantity or self.name)


def _step(name: str, recipe: Recipe, field: Field) -> Any:
    of_the_cell = next((term.value for term in field.terms if term.step == name), None) if field.terms else None
    return of_the_cell or recipe.step(name)


class Vocabulary:
    def __init__(self, terms: Sequence[Term], fields: Sequence[Field]) -> None:
        of_cells = (term for field in fields for term in field.terms)
        self._named_by = _reader(tuple(dict.fromkeys([*terms, *of_cells])))
        self._quantities = "|".join(sorted({field.words for field in fields if field.words})) or "$^"
        self._labels: dict[tuple[object, ...], Label] = {}
        self._of_leaves: dict[Leaf, Label] = {}
        self._claims: dict[tuple[object, ...], Claims] = {}

    def label(self, leaf: Leaf) -> Label:
        """Equal words give the very same object."""
        if not (label := self._of_leaves.get(leaf)):
            words = (leaf.path, leaf.sighting.captions, leaf.sighting.site.label)
            label = self._of_leaves[leaf] = self._labels[words] = self._labels.get(words) or self._read(*words)
        return label

    def _read(self, path: Path, captions: tuple[str, ...], code: str) -> Label:
        """For each step, the nearest text that names it decides."""
        keys = [key for key in reversed(path) if isinstance(key, str)]
        touching = keys if path else captions[:1]
        quantity = " | ".join(text for text in touching if _has(self._quantities, text))
        by_text: dict[str, frozenset[Any]] = {}
        for text in reversed([*keys, *captions]):
            by_text |= self._named_by(text)
        by_name = self._named_by(code)
        claims = self._claims.setdefault((*by_text.items(), None, *by_name.items()), Claims(by_text, by_name))
        return Label(claims, quantity, name=code if code.isidentifier() and not path else "")


@lru_cache(maxsize=8)
def _reader(terms: tuple[Term, ...]) -> Callable[[str], Named]:
    """Students use the same words, so what each text names is remembered."""
    patterns = [(term, re.compile(term.pattern, re.IGNORECASE)) for term in terms]

    @lru_cache(maxsize=10_000)
    def named_by(text: str) -> Named:
        named: dict[str, frozenset[Any]] = {}
        words = text.replace("_", " ")
        for term, pattern in patterns if text else ():
            if pattern.search(words):
                named[term.step] = named.get(term.step, frozenset()) | {term.value}
        return named

    return named_by


@lru_cache(maxsize=20_000)
def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text.replace("_", " "), re.IGNORECASE))
