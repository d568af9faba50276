"""Where the kit cannot tell, it says in one sentence what a person should look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.scene import Scene
from riskgrader.marking.verdicts import Verdict, slips_made
from riskgrader.runner.plain import Column, Floats

Verdicts = Mapping[Criterion, Verdict]

_MUCH_WORK = 6  # Distinct daily series that answer nothing.
_OPTIMISERS = {"minimize", "fmin", "fmin_slsqp", "fmin_l_bfgs_b", "differential_evolution", "least_squares"}
_LITTLE = 0.25  # The share of the tasks that is answered, at most, in work that the kit hardly recognised.


def holds(
    exercises: Sequence[Exercise], verdicts: Verdicts, context: Context, mentioned: Collection[str]
) -> dict[str, str]:
    """The reason for each held task. `mentioned` are the tasks that the student has words for."""
    found = {}
    earlier: list[Verdict] = []
    for exercise in exercises:
        reason = _of_answers(exercise, verdicts, context, earlier) or _of_absences(
            exercise, verdicts, context, mentioned
        )
        earlier += [verdicts[part] for part in exercise.parts]
        if reason:
            found[exercise.id] = reason
    absent = [
        exercise.id for exercise in exercises if all(verdicts[part].state == "missing" for part in exercise.parts)
    ]
    if len(absent) >= (1 - _LITTLE) * len(exercises) and _computes_much_else(context):
        reason = "The work computes a good deal that the kit did not recognise: see whether it answers this task."
        found = dict.fromkeys(absent, reason) | found
    return found


def _of_answers(exercise: Exercise, verdicts: Verdicts, context: Context, earlier: Sequence[Verdict]) -> str:
    for criterion in (part for part in exercise.parts if verdicts[part].is_scored):
        verdict, title = verdicts[criterion], criterion.title(context.settings)
        title = title if title.startswith("the ") else f"`{title}`"
        if verdict.hold:
            return verdict.hold
        if verdict.doubt:
            return f"A value was taken as {title}, but {verdict.doubt}."
        if _may_be_a_new_mistake(verdict, earlier, verdicts.values()):
            return f"An earlier task went wrong in the same way as {title}: see whether that is one mistake or two."
        if _symptoms(verdict) and verdict.attempt and verdict.attempt.is_daily and context.run.may_fit_unseen:
            return f"The work fits a model by hand, so see whether {title} is right for that fit."
        is_judged_by_values = isinstance(criterion, Answer) or verdict.form is not None
        is_unexplained = verdict.state == "wrong" and not any(fault.mistake for fault in verdict.faults)
        if is_unexplained and is_judged_by_values and not verdict.is_junk:
            return f"The kit cannot name what is wrong with {title}: it may deserve part marks."
        if verdict.unconfirmed:
            return (
                f"The kit could not run the work on other data as far as {title}, so it is unconfirmed: "
                "see that it is computed from the data, and not typed."
            )
    return ""


def _symptoms(verdict: Verdict) -> set[Mistake]:
    return {fault.mistake for fault in verdict.faults if fault.mistake and fault.mistake.shows_in}


def _may_be_a_new_mistake(verdict: Verdict, earlier: Sequence[Verdict], every: Iterable[Verdict]) -> bool:
    """Whether a mistake that looks like an earlier one may have been made afresh.

    A symptom does not show its cause. Nor need a wrong security be inherited, if the right one is used elsewhere.
    """
    if any(_symptoms(verdict) & _symptoms(before) for before in earlier):
        return True
    made_before = slips_made(earlier)
    wanted = {slip.asked.get("ticker") for slip in verdict.slips if slip.key in made_before and slip.asked} - {None}
    return any(each.is_plainly_right and each.recipe and each.recipe.step("ticker") in wanted for each in every)


def _of_absences(exercise: Exercise, verdicts: Verdicts, context: Context, mentioned: Collection[str]) -> str:
    """Holds a task with a missing answer if the student seems to have tried it."""
    if exercise.function and verdicts[exercise.function].is_answered:
        return ""
    wanted = [part for part in exercise.answers if verdicts[part].is_scored]
    absent = [part for part in wanted if verdicts[part].state == "missing" and not part.may_be_in_prose]
    if absent and (sign := _sign_of_an_attempt(exercise, verdicts, context, exercise.id in mentioned)):
        title = next((part.title(context.settings) for part in absent if part.is_sought), "the answer")
        return f"{sign}, but the kit did not find {title}: see whether it is there, and right."
    return ""


def _sign_of_an_attempt(exercise: Exercise, verdicts: Verdicts, context: Context, is_mentioned: bool) -> str:
    """What shows that the student tried this task. Empty if nothing does."""
    scene = context.scene
    if not (scene and scene.program) or scene.outline.is_skipped(exercise.id):
        return ""
    if context.run.is_cut_short:
        return "The work computes more values than can be gathered"
    if _has_part_of_a_table(exercise, verdicts):
        return "Part of a table was found"
    found = [verdicts[part] for part in exercise.parts if verdicts[part].state not in ("missing", "in prose")]
    if found:
        is_by_value = exercise.stands_alone or any(verdict.is_by_value for verdict in found)
        may_have_the_rest = is_by_value and scene.reports_unowned_values(exercise.id)
        return "Part of the answer was found" if may_have_the_rest else ""
    return _sign_in_the_layout(exercise, scene, is_mentioned) or _sign_in_the_code(exercise, context, is_mentioned)


def _has_part_of_a_table(exercise: Exercise, verdicts: Verdicts) -> bool:
    begun = {part.whole for part in exercise.answers if verdicts[part].is_by_value and verdicts[part].is_answered}
    return any(part.whole in begun and verdicts[part].state == "missing" for part in exercise.answers)


def _sign_in_the_layout(exercise: Exercise, scene: Scene, is_mentioned: bool) -> str:
    is_headed = not scene.outline.is_inferred or is_mentioned
    if is_headed and scene.has_code(exercise.id):
        return "There is code under this task's heading"
    if exercise.stands_alone and scene.has_code(exercise.id):
        return "There is code where this task would be"
    if exercise.stands_alone and not is_headed and scene.has_a_stray_cell():
        return "One part of the work shows results that answer nothing else"
    return ""


def _sign_in_the_code(exercise: Exercise, context: Context, is_mentioned: bool) -> str:
    scene, task = context.scene, exercise.id
    assert scene and scene.program
    if scene.program.called & _OPTIMISERS and task not in scene.numbered:
        return "The work fits a model by hand"
    # A student who labels or names their other answers would have done so for this one.
    is_tidy = context.knows_the_names or scene.outline.is_omitted(task) or scene.has_heading(task)
    if is_tidy and not is_mentioned:
        return ""
    if exercise.has_telltale_code(scene.program.document.code, context.settings):
        return "The code seems to attempt this task"
    return ""


def _computes_much_else(context: Context) -> bool:
    scene, last_day = context.scene, context.market.frame.tail(1).to_numpy()
    if not (scene and scene.program):
        return False
    strange = [each for each in scene.leaves.daily if not scene.owners(each) and not _is_data(each.series, last_day)]
    return len(strange) >= _MUCH_WORK or context.run.is_cut_short


def _is_data(series: Column, last_day: Floats) -> bool:
    return any(np.isclose(series.values[-1], form).any() for form in (last_day, 100 * last_day, last_day**2))
