"""Which of a task's verdicts count, now that all of them are in. No verdict is judged again here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Trait
from riskgrader.marking.scene import Scene, Section
from riskgrader.marking.verdicts import Verdict, missing, slips_made

Verdicts = dict[Criterion, Verdict]

_STRAY = "it stands under another exercise, and the rest of this task was not found"
_NOT_AN_ATTEMPT = Trait.OTHER_WORK | Trait.MAY_BE_EXTRA | Trait.WORKING | Trait.PRESENTATION


def in_one_form(exercise: Exercise, verdicts: Verdicts, context: Context) -> Verdicts:
    """Where a task takes variables or a function, one of the two may only share a name with the answer."""
    if not isinstance(function := exercise.function, FunctionAnswer):
        return verdicts
    verdicts, variables = dict(verdicts), [*exercise.answers, *exercise.extras]
    if verdicts[function].state != "right" and _is_a_helper(function, variables, verdicts, context):
        verdicts[function] = missing("is left alone as your own helper")
    for variable in variables if verdicts[function].is_answered else ():
        verdict = verdicts[variable]
        is_other_work = verdict.state == "wrong" and (not verdict.values or verdict.is_other_work)
        if verdict.is_by_value:  # The function is the answer. Later tasks may still follow from these values.
            verdicts[variable] = replace(verdict, is_scored=False)
        elif is_other_work and verdicts[function].state == "right":
            verdicts[variable] = missing("holds other work")
    contradictions = (_contradiction(function, variable, verdicts, context) for variable in variables)
    if verdicts[function].state == "right" and (hold := next(filter(None, contradictions), "")):
        verdicts[function] = replace(verdicts[function], hold=hold)
    return verdicts


def _is_a_helper(
    function: FunctionAnswer, variables: Sequence[Criterion], verdicts: Verdicts, context: Context
) -> bool:
    """Whether the variables are the answer, and the function only has the task's name."""
    states = {verdicts[variable].state for variable in variables if verdicts[variable].is_answered}
    if not states:
        return False
    verdict = verdicts[function]
    is_unusable = verdict.state == "error" or not verdict.is_readable
    if function.has_own_names(context) and (states == {"right"} or is_unusable):
        return True
    # The notes use one of these names, so without the prompts a student may give it another kind of result.
    return not (context.knows_the_names or verdict.is_readable)


def _contradiction(function: FunctionAnswer, variable: Criterion, verdicts: Verdicts, context: Context) -> str:
    """A function can be right on the kit's input and wrong on the student's, as one for arrays is on a Series."""
    verdict = verdicts[variable]
    made_before = slips_made(each for criterion, each in context.verdicts.items() if criterion not in verdicts)
    new = [slip for slip in verdict.slips if slip.key not in made_before and slip.mistake in function.mistakes]
    may_be_meant = any(slip.mistake.traits & _NOT_AN_ATTEMPT for slip in new)
    if not (new and verdict.is_by_value) or may_be_meant:
        return ""
    return (
        f"`{function.label(context.settings)}` passed the kit's trials, but {variable.title(context.settings)} in the "
        f"work {new[0].diagnosis}: see which the student reports."
    )


def without_by_products(
    exercise: Exercise, verdicts: Verdicts, seen: Mapping[Criterion, Sequence[Leaf]], scene: Scene, is_mentioned: bool
) -> Verdicts:
    """Work done for one task does not answer another, unless the student goes on to make that comparison.

    `is_mentioned` is whether the student's own words say that they are answering this task.
    """
    task, answered = exercise.id, [part for part in exercise.parts if verdicts[part].is_answered]
    if not answered:
        return verdicts
    is_skipped = scene.outline.is_skipped(task)
    if is_skipped and all(_is_only_elsewhere(verdicts[part], task, scene) for part in answered):
        return verdicts | dict.fromkeys(answered, missing())
    if not all(verdicts[part].is_borrowed for part in answered):
        is_stray = _is_a_stray_part(exercise, verdicts, answered, scene)
        return _doubted(verdicts, answered[0], _STRAY) if is_stray else verdicts
    leaves = {part: verdicts[part].leaves for part in answered}
    is_headed = task in scene.outline.labelled and not scene.outline.is_inferred
    if any(_is_in_place(leaf, task, scene, is_headed) for each in leaves.values() for leaf in each):
        return verdicts
    if is_headed and scene.reports_unowned_values(task):
        return _doubted(verdicts, answered[0], "it stands outside this exercise, whose own code gives other values")
    if is_mentioned:
        return verdicts
    if is_skipped or not _are_compared(_values_to_compare(exercise, leaves, seen), scene):
        return verdicts | dict.fromkeys(answered, missing())
    if scene.outline.is_omitted(task):
        return _doubted(verdicts, answered[0], "it stands under another exercise, and this one is never named")
    return verdicts


def _is_only_elsewhere(verdict: Verdict, task: str, scene: Scene) -> bool:
    return verdict.is_by_value and all(scene.section(leaf.sighting, task) != Section.OWN for leaf in verdict.leaves)


def _is_a_stray_part(exercise: Exercise, verdicts: Verdicts, answered: Sequence[Criterion], scene: Scene) -> bool:
    """Whether the task is unfinished, and all that there is of it lies under other exercises."""
    sections = {scene.section(leaf.sighting, exercise.id) for part in answered for leaf in verdicts[part].leaves}
    is_unfinished = any(part.is_sought and verdicts[part].state == "missing" for part in exercise.answers)
    is_by_value = all(verdicts[part].leaves for part in answered)
    is_skipped = exercise.stands_alone and not (scene.outline.is_inferred or scene.is_attempted(exercise.id))
    return (is_unfinished or is_skipped) and is_by_value and sections == {Section.ANOTHER_TASKS}


def _is_in_place(leaf: Leaf, task: str, scene: Scene, is_headed: bool) -> bool:
    """Whether where it stands is enough to say that it is meant for this task."""
    if scene.section(leaf.sighting, task) != Section.OWN:
        return False
    if is_headed:
        return True
    if task in scene.numbered:
        return False  # Its section was inferred from this very value.
    return scene.is_under(leaf.sighting, task) or not scene.has_heading(task)


def _doubted(verdicts: Verdicts, criterion: Criterion, doubt: str) -> Verdicts:
    return verdicts | {criterion: replace(verdicts[criterion], doubt=doubt)}


def _values_to_compare(
    exercise: Exercise, chosen: Mapping[Criterion, Sequence[Leaf]], seen: Mapping[Criterion, Sequence[Leaf]]
) -> list[Sequence[Leaf]]:
    """For each answer, where its chosen value stands, or else its right one."""
    return [chosen.get(part) or seen[part] for part in (*exercise.answers, *exercise.beside) if part in seen]


def _are_compared(values: Sequence[Sequence[Leaf]], scene: Scene) -> bool:
    """Whether some place shows them all together."""
    return len(values) > 1 and any(
        all(any(scene.are_together(first.sighting, leaf.sighting) for leaf in others) for others in values[1:])
        for first in values[0]
    )


def with_proofs(exercises: Sequence[Exercise], verdicts: Verdicts) -> Verdicts:
    """A count, rate or statistic proves the series behind it, if that was not seen itself."""
    verdicts = dict(verdicts)
    for exercise in reversed(exercises):
        for later in reversed(exercise.parts):
            after = verdicts[later]
            unseen = (each for each in later.proves if each in verdicts and verdicts[each].state == "missing")
            for earlier in unseen if after.is_answered else ():
                verdicts[earlier] = _proved(earlier, after, is_same_task=earlier in exercise.parts) or verdicts[earlier]
    return verdicts


def _proved(earlier: Criterion, after: Verdict, is_same_task: bool) -> Verdict | None:
    """Within one task, the unseen part shares the verdict on the part that was seen."""
    names = {mistake.name for mistake in earlier.catalogue()}
    is_its_mistake = bool(after.slips) and all(slip.mistake.name in names for slip in after.slips)
    if not (after.is_plainly_right or is_its_mistake or is_same_task):
        return None
    proof = after.proof or after.attempt
    return replace(
        after, attempt=None, proof=proof, is_inferred=True, difference="", plot=None, is_scored=True, considered=()
    )


def with_prose(exercise: Exercise, verdicts: Verdicts, knows_the_names: bool, has_prose: bool) -> Verdicts:
    """Under the student's own names, choices and constants are in their words, which a person reads."""
    is_by_value = any(verdicts[part].is_by_value and verdicts[part].is_scored for part in exercise.parts)
    is_answered = any(verdicts[part].is_answered for part in exercise.parts)
    absent = [criterion for criterion in exercise.answers if verdicts[criterion].state == "missing"]
    verdicts = dict(verdicts)
    # A cell such as the 1 on a diagonal cannot be recognised by its value.
    verdicts |= {cell: replace(verdicts[cell], is_scored=False) for cell in absent if cell.cell and cell.is_optional}
    if exercise.one_is_enough and is_answered and (is_by_value or not knows_the_names):
        verdicts |= {criterion: replace(verdicts[criterion], is_scored=False) for criterion in absent}
    if is_by_value or (not knows_the_names and (has_prose or is_answered)):
        verdicts |= {criterion: Verdict("in prose") for criterion in absent if criterion.may_be_in_prose}
    return verdicts
