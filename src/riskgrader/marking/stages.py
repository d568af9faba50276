"""The stages of marking one submission, in order. Each reads the verdicts so far, and replaces some."""

from collections.abc import Sequence
from dataclasses import dataclass

from riskgrader.market import Data
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check
from riskgrader.marking.finding import Finder, defer_to_prose, infer_proved, knows_the_names
from riskgrader.marking.hard_coding import confirm_answers
from riskgrader.marking.holds import reviews
from riskgrader.marking.look_ahead import prove_look_aheads
from riskgrader.marking.sources import Sources
from riskgrader.prose.written import Words, marked_answers, placed
from riskgrader.tasks import Task


@dataclass(frozen=True)
class Marking:
    words: Words
    sources: Sources
    holds: dict[str, str]  # By task.
    recognised: set[str]  # The tasks for which a right value was seen.


def mark(
    context: Context, every: Sequence[Check], tasks: Sequence[Task], checks: Sequence[Check], data: Data
) -> Marking:
    """Fills in `context.verdicts` for `checks`. The values of `every` check of the week show what is whose."""
    scene = context.scene
    assert scene
    questions = {task.id: task.written.question if task.written else "" for task in tasks}
    marked = marked_answers(scene.program.document.prose, questions) if scene.program else {}
    context.knows_the_names = knows_the_names(every, context, bool(marked))
    finder, sources = Finder(every, context), Sources(scene, context.run, context.settings)
    words = placed(scene.outline, marked, tasks)
    for check in checks:
        finder.judge(check, check.task_id in words.sections and not scene.outline.is_skipped(check.task_id))
        for criterion in check.parts:
            context.verdicts[criterion] = sources.with_errors(criterion, context.verdicts[criterion], context)
    if scene.program and (scene.outline.is_inferred or not scene.outline.labelled):
        # Mistaken answers now show where their exercises are, too.
        finder.infer_sections()
        words = placed(scene.outline, marked, tasks)
    confirm_answers(context)
    prove_look_aheads(context, data)
    infer_proved(checks, context)
    for check in checks:
        defer_to_prose(check, context, has_prose=bool(words.answers.get(check.task_id) or words.unplaced))
    holds = reviews(checks, context, words.sections) | sources.wants(checks)
    return Marking(words, sources, holds, finder.tasks_recognised)
