"""The criterion for a typed word. Only its last value counts, and no replay questions it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from riskgrader.marking.answers import no_recipes
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.fields import describe, only_cell, plain_label, row_of
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.verdicts import DEPENDS, Fault, Own, Verdict, missing
from riskgrader.runner.plain import Plain

WRONG_WORD = Mistake("wrong-word", "method", "is not the right one", "", traits=Trait.CHARGED_EACH_TIME)
TRUTH = ("False", "True")
_YES_AND_NO = {"no": "False", "yes": "True"}


def option_meant(options: Sequence[str], words: str) -> str | None:
    """The option that the words are, or else the only one that they mention."""
    if tuple(options) == TRUTH:
        words = _YES_AND_NO.get(plain_label(words), words)
    same = [option for option in options if plain_label(option) == plain_label(words)]
    found = same or [option for option in options if re.search(rf"(?i)\b{re.escape(option)}\b", words)]
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True, eq=False)
class WordAnswer(Criterion):
    """`compute` returns one of the options. Or else `right` gives those that are right."""

    _: KW_ONLY
    options: Sequence[str] = ()
    hint: str = ""  # For a student who chose another.
    understand: Callable[[str, Context], str | None] | None = None  # The option that a student's words mean.
    right: Callable[[Context], Iterable[str]] = no_recipes
    mistake: Mistake = WRONG_WORD
    # The options that are right given each earlier answer that it uses.
    follows: Callable[[Context], Iterable[tuple[Own, Iterable[str]]]] | None = None
    is_open: bool = False  # Its options were only guessed, so a word that is none of them is left to a person.

    def label(self, settings: Any) -> str:
        return self.called(settings) + (f'["{self.row}"]' if self.row else "")

    @property
    def may_be_in_prose(self) -> bool:
        return not self.is_open

    @property
    def is_found_anywhere(self) -> bool:
        return self.is_open

    def title(self, settings: Any) -> str:
        return f"the word for `{self.label(settings)}`" if self.is_open else self.label(settings)

    def catalogue(self) -> Iterable[Mistake]:
        return [self.mistake]

    def expected(self, context: Context) -> dict[str, Any]:
        options = " or ".join(dict.fromkeys(self.right(context)))
        return {self.called(context.settings): {self.row: options} if self.row else options}

    def chosen(self, context: Context) -> str | None:
        words = self._words(context)
        if not isinstance(words, str):
            return None
        return self.understand(words, context) if self.understand else option_meant(self.options, words)

    def judge(self, context: Context) -> Verdict:
        if (words := self._words(context)) in (None, ""):
            held = self.held(context)
            absent = missing(f"is not there: `{self.name}` is {describe(held)}") if self.row and held else missing()
            is_attempted = context.scene and context.scene.is_attempted(context.task)
            return replace(absent, hold=self._hold) if self.is_open and is_attempted else absent
        chosen = self.chosen(context)
        if chosen is None:
            hint = "Give one of the options that the task allows, as text in quotes."
            fault = Fault(("method",), f"is {describe(words)}, which is not an option", hint)
            return Verdict("wrong", [fault], hold=self._hold if self.is_open else "")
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
        words = only_cell(row_of(held, self.row) if self.row else held)
        if isinstance(words, float) and words in (0, 1) and tuple(self.options) == TRUTH:
            return TRUTH[int(words)]
        return self._under_the_task(context) if words is None and self.is_open else words

    def _under_the_task(self, context: Context) -> str | None:
        """The one option that the task's own code keeps or shows by itself, if there is just one."""
        scene = context.scene
        assert scene
        words = (seen for seen in context.run.sightings if isinstance(seen.value, str))
        here = [seen for seen in words if scene.is_under(seen, context.task)]
        times = Counter(seen.spot.site for seen in here)  # A loop goes through all the options.
        once = (str(seen.value) for seen in here if times[seen.spot.site] == 1)
        found = {option_meant(self.options, words) for words in once} - {None}
        return found.pop() if len(found) == 1 else None

    @property
    def _hold(self) -> str:
        return f"The kit could not read `{self.name}` as one of the expected words: see what the student gives."
