"""The criterion for a typed word. Only its last value counts, and no replay questions it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.fields import describe, only_cell, plain_label, row_of
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.verdicts import DEPENDS, Fault, Own, Verdict, missing
from riskgrader.runner.plain import Plain


def option_meant(options: Sequence[str], words: str, context: Context) -> str | None:
    """The option that the words are, or else the only one that they mention."""
    same = [option for option in options if plain_label(option) == plain_label(words)]
    found = same or [option for option in options if re.search(rf"(?i)\b{re.escape(option)}\b", words)]
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True, eq=False)
class Choice(Criterion):
    understand: Callable[[str, Context], str | None]  # The option that a student's words mean.
    right: Callable[[Context], Iterable[str]]
    mistake: Mistake
    # The options that are right given each earlier answer that it uses.
    follows: Callable[[Context], Iterable[tuple[Own, Iterable[str]]]] | None = None
    row: str | None = None

    def label(self, settings: Any) -> str:
        return self.called(settings) + (f'["{self.row}"]' if self.row else "")

    @property
    def may_be_in_prose(self) -> bool:
        return True

    def catalogue(self) -> Iterable[Mistake]:
        return [self.mistake]

    def expected(self, context: Context) -> dict[str, Any]:
        options = " or ".join(dict.fromkeys(self.right(context)))
        return {self.called(context.settings): {self.row: options} if self.row else options}

    def chosen(self, context: Context) -> str | None:
        words = self._words(context)
        return self.understand(words, context) if isinstance(words, str) else None

    def judge(self, context: Context) -> Verdict:
        if (words := self._words(context)) in (None, ""):
            held = self.held(context)
            return missing(f"is not there: `{self.name}` is {describe(held)}") if self.row and held else missing()
        chosen = self.chosen(context)
        if chosen is None:
            hint = "Use one of the words that the task gives."
            return Verdict("wrong", [Fault(("method",), f"is {describe(words)}, which is not an option", hint)])
        if not (right := list(self.right(context))):
            return missing(DEPENDS)
        if chosen in right:
            return Verdict("right")
        for source, options in self.follows(context) if self.follows else ():
            if chosen in options:
                return Verdict("right", follows="" if source.is_right else source.label)
        return Verdict("wrong", [Fault.of(self.mistake, f"you chose {describe(words)}")])

    def _words(self, context: Context) -> Plain:
        held = self.held(context)
        return only_cell(row_of(held, self.row) if self.row else held)
