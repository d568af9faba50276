"""`riskgrader verify` for a worked solution: grades it, and says what the kit understood of it."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from riskgrader.grader import Grader
from riskgrader.grading.quiet import quietly
from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.recipes import Mistake, Recipe, apply, slips_of
from riskgrader.marking.scoring import by_whole
from riskgrader.marking.simulated import SimulatedAnswer
from riskgrader.marking.tolerance import Tolerance, Value, figure
from riskgrader.marking.words import WordAnswer
from riskgrader.model.results import shown
from riskgrader.model.tasks import Task
from riskgrader.runner.documents import read_document
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Submission
from riskgrader.runner.worker import Worker
from riskgrader.verifying.verification import Trial

_MOST_SHOWN = 5


def understood(grader: Grader, exercise: Exercise, points: float) -> Iterator[Trial]:
    context = Context.without_work(grader.market, grader.assignment.settings)
    weight = sum(answer.weight for answer in exercise.answers)
    with quietly():
        for cells in by_whole(exercise.answers):
            share = shown(points * sum(cell.weight for cell in cells) / weight)
            builds_on = ", ".join(f"`{name}`" for name in cells[0].builds_on)
            yield Trial(
                f"{_described(cells, context)} It has {share} points."
                + (f" It builds on {builds_on}." if builds_on else "")
            )
            yield from _mistakes(cells, grader, context)
    for task, remark in grader.suite.remarks:
        if task == exercise.id:
            yield Trial(f"Warning: {remark}")


def written_part(task: Task) -> Iterator[Trial]:
    if task.written:
        model = "a model answer" if task.written.model_answer else "no model answer"
        yield Trial(f"A person marks its words, for {shown(task.written.points)} points. It has {model}.")


def _described(cells: Sequence[Criterion], context: Context) -> str:
    first = cells[0]
    if isinstance(first, FigureAnswer):
        return f"The figure must show {first.name}."
    name = f"`{first.name}`" if first.cell else f"`{first.label(context.settings)}`"
    if isinstance(first, WordAnswer):
        return f"{name} is the word {' or '.join(dict.fromkeys(first.right(context)))}."
    if isinstance(first, FunctionAnswer):
        look_ahead = ", and is tested for look-ahead" if first.properties else ""
        within = _within(first.fields[0].tolerance)
        return f"{name} takes ({', '.join(first.parameters)}). It must agree {within} on varied arguments{look_ahead}."
    if not isinstance(first, Answer):
        return f"{name} is left to a person."
    value = _right_value(first, context)
    form = f"a series of {len(value):,} values" if isinstance(value, Column) else figure(value)
    if first.cell:
        form = f"a fit with {len(cells)} parameters" if first.is_in_a_fit else f"a table of {len(cells)} parts"
    widest = max((cell.fields[0].tolerance for cell in cells if isinstance(cell, Answer)), key=lambda each: each.rel)
    notes = [
        " It is simulated, and that is four times its noise." if isinstance(first, SimulatedAnswer) else "",
        " It is a forecast, and is tested for look-ahead." if first.forecast_days else "",
        " It does not depend on the data." if all(getattr(cell, "is_constant", False) for cell in cells) else "",
    ]
    return f"{name} is {form}, {_within(widest)}.{''.join(notes)}"


def _within(tolerance: Tolerance) -> str:
    return f"within {100 * tolerance.rel:.2g}%" if tolerance.rel else f"within {tolerance.abs:.2g}"


def _right_value(answer: Answer, context: Context) -> Value:
    return answer.recipes(context)[0].values()[answer.fields[0].key]


def _mistakes(cells: Sequence[Criterion], grader: Grader, context: Context) -> Iterator[Trial]:
    first = cells[0]
    if isinstance(first, FunctionAnswer):
        right, fields = next(iter(first.right(**first.examples[0].built()))), first.fields
    elif isinstance(first, Answer):
        right, fields = first.recipes(context)[0], [cell.fields[0] for cell in cells if isinstance(cell, Answer)]
    else:
        return

    def changes_it(made: Recipe | None) -> bool:
        return bool(made and made.is_computable() and not right.gives(fields, made.values()))

    named = [
        each for each in first.mistakes if any(changes_it(apply([slip], right)) for slip in slips_of([each], right))
    ]
    for mistake in (each for each in first.mistakes if _is_the_lecturers(each) and each not in named):
        yield Trial(f"  Warning: {mistake.name} ({mistake.diagnosis}) raises, or does not change it enough to be seen.")
    if named:
        names = dict.fromkeys(
            f"{each.name} {grader.assignment.credit.get(each.name, each.credit):.0%}" for each in named
        )
        likeliest = sorted(named, key=lambda each: not _is_the_lecturers(each))[:_MOST_SHOWN]
        examples = "; ".join(each.diagnosis.format() for each in likeliest)
        yield Trial(f"  {len(named)} mistakes will be named, such as: {examples}.")
        yield Trial(f"  The share of its points that each kind keeps: {', '.join(names)}.")


def _is_the_lecturers(mistake: Mistake) -> bool:
    return mistake.name.startswith("own-mistake")


def warnings(grader: Grader) -> Iterator[Trial]:
    """Those that are about no one task."""
    yield from (Trial(f"Warning: {remark}") for task, remark in grader.suite.remarks if not task)
    context = Context.without_work(grader.market, grader.assignment.settings)
    answers = [part for part in grader.suite.parts if isinstance(part, Answer) and not part.cell]
    for first, second in combinations(answers, 2):
        mine, theirs = _right_value(first, context), _right_value(second, context)
        are_alike = isinstance(mine, Column) == isinstance(theirs, Column)
        if are_alike and (
            first.fields[0].tolerance.accepts(theirs, mine) or second.fields[0].tolerance.accepts(mine, theirs)
        ):
            names = " and ".join(f"`{each.label(context.settings)}`" for each in (first, second))
            yield Trial(f"Warning: {names} cannot be told apart by their values, so one may pass for the other.")


def solution_graded(grader: Grader, worker: Worker) -> Trial:
    course, name = grader.assignment.course, grader.assignment.name
    (path,) = course.solutions(name).values()
    helpers = {each.name: each.read_bytes() for each in path.parent.glob("*.py") if each != path}
    result = grader.grade(Submission(read_document(path.name, path.read_bytes()), helpers), worker, "the solution")
    left_to_a_person = {task for task, remark in grader.suite.remarks if "cannot judge" in remark}
    short = [task for task in result.tasks if (task.review or not task.is_settled) and task.id not in left_to_a_person]
    if not short:
        return Trial(
            f"The solution earns {shown(result.automatic_score)} of {shown(result.automatic_max)} automatic points."
        )
    reasons = (f"{task.id}: {task.review or task.findings[0].message}" for task in short)
    return Trial(f"The solution does not earn full marks. {' '.join(reasons)}", is_fault=True)
