"""The way through marking one submission. Answers are judged in the order in which they depend on each other."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from riskgrader.marking import settling
from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.deciding import decide
from riskgrader.marking.errors import Errors
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.hard_coding import tested_for_typing
from riskgrader.marking.holds import holds
from riskgrader.marking.look_ahead import tested_for_look_ahead
from riskgrader.marking.survey import claim, infer_sections, survey
from riskgrader.marking.verdicts import Verdict, missing
from riskgrader.model.market import Data
from riskgrader.model.tasks import Task
from riskgrader.prose.written import Words, marked_answers, placed


@dataclass(frozen=True)
class Marking:
    verdicts: settling.Verdicts
    words: Words
    errors: Errors
    holds: dict[str, str]  # By task.
    recognised: set[str]  # The tasks for which a right value was seen.


def mark(context: Context, suite: Suite, tasks: Sequence[Task], exercises: Sequence[Exercise], data: Data) -> Marking:
    """Judges `checks`. The whole suite is surveyed, so that one task's answer is not taken for another's."""
    scene = context.scene
    assert scene
    questions = {task.id: task.written.question if task.written else "" for task in tasks}
    marked = marked_answers(scene.program.document.prose, questions) if scene.program else {}
    context.knows_the_names = _knows_the_names(suite, tasks, marked, context)
    seen, errors = survey(suite, context), Errors(context)
    words = placed(scene.outline, marked, tasks)
    for exercise in exercises:
        context.task = exercise.id
        verdicts = _judged(exercise, context, errors, data)
        verdicts = settling.in_one_form(exercise, verdicts, context)
        is_mentioned = exercise.id in words.sections and not scene.outline.is_skipped(exercise.id)
        verdicts = settling.without_by_products(exercise, verdicts, seen, scene, is_mentioned)
        context.verdicts.update(errors.reported(exercise, verdicts))

    if scene.program and (scene.outline.is_inferred or not scene.outline.labelled):
        # Mistaken answers show where their exercises are, too. That places the words, and changes no verdict.
        explained = {part: v.leaves for part, v in context.verdicts.items() if v.state == "right" or v.is_diagnosed}
        infer_sections(suite.exercises, {part: seen[part] or explained.get(part, ()) for part in seen}, scene)
        words = placed(scene.outline, marked, tasks)
    verdicts = settling.with_proofs(exercises, context.verdicts)
    for exercise in exercises:
        has_prose = bool(words.answers.get(exercise.id) or words.unplaced)
        verdicts = settling.with_prose(exercise, verdicts, context.knows_the_names, has_prose)
    recognised = {exercise.id for exercise in suite.exercises if any(seen.get(part) for part in exercise.parts)}
    held = holds(exercises, verdicts, context, words.sections) | errors.holds(exercises)
    return Marking(verdicts, words, errors, held, recognised)


def verdict_on(criterion: Criterion, context: Context) -> Verdict:
    return decide(criterion, context) if isinstance(criterion, Answer) else criterion.judge(context)


def _judged(exercise: Exercise, context: Context, errors: Errors, data: Data) -> settling.Verdicts:
    """Each verdict goes into the context at once, since the next answer may follow from it."""
    # A series comes before the numbers that are counted from it.
    series_first = [extra for extra in exercise.extras if not extra.proves]
    ordered = dict.fromkeys([*filter(None, [exercise.function]), *series_first, *exercise.answers, *exercise.extras])
    for criterion in ordered:
        if criterion in exercise.extras and _is_all_named(exercise, context):
            context.verdicts[criterion] = missing()
            continue
        verdict = errors.unless_blank(criterion, verdict_on(criterion, context))
        context.verdicts[criterion] = verdict
        if isinstance(criterion, Answer):
            verdict = tested_for_typing(criterion, verdict, context)
            context.verdicts[criterion] = tested_for_look_ahead(criterion, verdict, context, data)
            claim(criterion, context)
    return {part: context.verdicts[part] for part in exercise.parts}


def _is_all_named(exercise: Exercise, context: Context) -> bool:
    """Extras are only for work under the student's own names."""
    answers = [each for each in exercise.answers if isinstance(each, Answer) and not each.may_be_typed]
    are_there = all(context.run.last(answer.called(context.settings)) is not None for answer in answers)
    were_taken = all(context.verdicts[answer].is_by_name for answer in answers if answer in context.verdicts)
    return bool(exercise.answers) and are_there and were_taken


def _knows_the_names(suite: Suite, tasks: Sequence[Task], marked: Collection[str], context: Context) -> bool:
    """Whether the student had the kit's prompts, which give names that the notes do not."""
    if any(task.id in marked and not task.is_the_instructors for task in tasks):
        return True
    choices = (criterion for exercise in suite.exercises for criterion in exercise.answers if criterion.may_be_in_prose)
    return any(choice.held(context) is not None for choice in choices)
