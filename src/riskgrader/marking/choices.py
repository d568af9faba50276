"""The criterion for a typed word. Only its last value counts, and no replay questions it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from riskgrader.marking.context import Context
from riskgrader.marking.fields import describe, only_cell, row_of
from riskgrader.marking.model import DEPENDS, Criterion, Fault, Own, Verdict, missing
from riskgrader.marking.recipes import Mistake
from riskgrader.runner.plain import Plain


def wrong_choice(name: str, diagnosis: str, hint: str) -> Mistake:
    return Mistake(name, "method", diagnosis, hint)


@dataclass(frozen=True, eq=False)
class Choice(Criterion):
    understand: Callable[[str, Context], str | None]  # The option that a student's words mean.
    right: Callable[[Context], Iterable[str]]
    mistake: Mistake
    follows: Callable[[Context], Iterable[tuple[Own, Iterable[str]]]] = lambda _: ()
    row: str | None = None

    def label(self, settings: Any) -> str:
        return f'{self.name}["{self.row}"]' if self.row else self.name

    @property
    def may_be_in_prose(self) -> bool:
        return True

    def catalogue(self) -> Iterable[Mistake]:
        return [self.mistake]

    def expected(self, context: Context) -> dict[str, Any]:
        options = " or ".join(dict.fromkeys(self.right(context)))
        return {self.name: {self.row: options} if self.row else options}

    def chosen(self, context: Context) -> str | None:
        words = self._words(context)
        return self.understand(words, context) if isinstance(words, str) else None

    def judge(self, context: Context) -> Verdict:
        if (words := self._words(context)) in (None, ""):
            held = context.run.last(self.name)
            return missing(f"is not there: `{self.name}` is {describe(held)}") if self.row and held else missing()
        chosen = self.chosen(context)
        if chosen is None:
            hint = "Use one of the words that the task gives."
            return Verdict("wrong", [Fault(("method",), f"is {describe(words)}, which is not an option", hint)])
        if not (right := list(self.right(context))):
            return missing(DEPENDS)
        if chosen in right:
            return Verdict("right")
        for source, options in self.follows(context):
            if chosen in options:
                return Verdict("right", follows="" if source.is_right else source.label)
        return Verdict("wrong", [Fault.of(self.mistake, f"you chose {describe(words)}")])

    def _words(self, context: Context) -> Plain:
        held = context.run.last(self.name)
        return only_cell(row_of(held, self.row) if self.row else held)
