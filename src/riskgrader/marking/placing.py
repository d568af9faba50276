"""Where a candidate stands for one answer: its section, its labels, and whether the student reports it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from riskgrader.marking.fields import Field, Term
from riskgrader.marking.labels import Claims, Label
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Recipe
from riskgrader.marking.scene import Scene, Section


@dataclass(frozen=True)
class Placing:
    leaves: Sequence[Leaf]  # Those whose labels allow it to be this answer. If there are none, all of them.
    is_labelled_truly: bool
    times_shown_here: int  # Under this very task, by different lines or under different labels.
    is_computed_here: bool
    is_reported: bool
    section: Section
    label_fit: int
    is_called: bool  # It is reported under a word for this quantity.
    is_a_variable: bool

    @property
    def is_shown_here(self) -> bool:
        return self.times_shown_here > 0

    @property
    def height(self) -> tuple[bool, bool, bool, Section, int]:
        """The part of its `Standing` that is known before it is judged, in the same order."""
        return self.is_labelled_truly, self.is_shown_here, self.is_reported, self.section, self.label_fit


class Wanted:
    """The recipes that would give an answer."""

    def __init__(self, recipes: Sequence[Recipe]) -> None:
        self._recipes = recipes
        self._fits: dict[tuple[Claims, tuple[Term, ...]], int | None] = {}

    def fit(self, claims: Claims, field: Field) -> int | None:
        """With the recipe that suits them best. None if they contradict every one."""
        if (key := (claims, field.terms)) not in self._fits:
            allowed = (recipe for recipe in self._recipes if not claims.contradict(recipe, field))
            self._fits[key] = max((claims.fit(recipe, field) for recipe in allowed), default=None)
        return self._fits[key]


class Placer:
    """For one field of one answer."""

    def __init__(self, scene: Scene, task: str, field: Field, wanted: Wanted) -> None:
        self._scene, self._task, self._field, self._wanted = scene, task, field, wanted
        self._fits: dict[Label, int | None] = {}
        self._placings: dict[tuple[Leaf, ...], Placing] = {}

    def fit(self, leaf: Leaf) -> int | None:
        """How many things about the answer its label names. None if it says that it is something else."""
        if (label := self._scene.vocabulary.label(leaf)) not in self._fits:
            steps = None if label.names_another_quantity(self._field) else self._wanted.fit(label.claims, self._field)
            self._fits[label] = steps + 1 if steps is not None and label.calls_it(self._field) else steps
        return self._fits[label]

    def placing(self, leaves: Sequence[Leaf]) -> Placing:
        if not (placing := self._placings.get(key := tuple(leaves))):
            placing = self._placings[key] = self._placing(leaves)
        return placing

    def _placing(self, leaves: Sequence[Leaf]) -> Placing:
        scene, task = self._scene, self._task
        fits = {leaf: fit for leaf in leaves if (fit := self.fit(leaf)) is not None}
        is_labelled_truly = bool(fits) and (len(fits) == len(leaves) or not self._is_reported_as_another(leaves))
        leaves = list(fits) or leaves
        reported = [leaf for leaf in leaves if leaf.is_reported]
        here = [leaf for leaf in leaves if scene.is_under(leaf.sighting, task)]
        return Placing(
            leaves,
            is_labelled_truly,
            times_shown_here=len({(x.sighting.lines, x.sighting.captions, x.path) for x in here if x.is_reported}),
            is_computed_here=bool(here),
            is_reported=bool(reported),
            section=max([scene.section(leaf.sighting, task) for leaf in reported or leaves]),
            label_fit=max(fits.values(), default=0),
            is_called=any(scene.vocabulary.label(leaf).calls_it(self._field) for leaf in reported),
            is_a_variable=any(leaf.sighting.site.name for leaf in leaves),
        )

    def _is_reported_as_another(self, leaves: Sequence[Leaf]) -> bool:
        """Whether, in the section that suits it best, every report of it is under another's label."""
        reported = [leaf for leaf in leaves if leaf.is_reported]
        best = max(self._scene.section(leaf.sighting, self._task) for leaf in leaves)
        here = [leaf for leaf in reported if self._scene.section(leaf.sighting, self._task) == best]
        return bool(here) and all(self.fit(leaf) is None for leaf in here)

    def is_presented_as_it(self, placing: Placing, recipe: Recipe, field: Field, ignored: Collection[str]) -> bool:
        """Whether its label says that it is this answer, and not the one that the recipe and the field give."""
        labels = (self._scene.vocabulary.label(leaf) for leaf in placing.leaves if leaf.is_reported or leaf.path)
        return placing.is_labelled_truly and any(
            label.claims.contradict(recipe, field, ignored)
            or (label.names_another_quantity(field) and label.calls_it(self._field))
            for label in labels
        )
