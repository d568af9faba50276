"""Adds a worked solution to a course, as an assignment with an exercise for each heading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from riskgrader.assignments.course import Course, asking
from riskgrader.authoring.preparing import prepared
from riskgrader.datafiles import data_of
from riskgrader.marking.answers import Answer
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.model.market import Data, Market
from riskgrader.model.results import shown, total
from riskgrader.model.tasks import Settings, Written
from riskgrader.worked.annotations import Marked
from riskgrader.worked.other_sources import Defined, Drawn
from riskgrader.worked.sheet import Question
from riskgrader.worked.solution import Solution
from riskgrader.worked.sources import Solved

GROUP = "Questions"
_EXAMPLE = "`## Q1 Portfolio VaR (15 points)`"


def with_coursework(course: Course, solution: Solution) -> Course:
    name, sheet = solution.path.stem, solution.sheet
    if name in course.weeks:
        raise solution.error(f"there is an assignment called {name} already. Give this file another name.")
    if not sheet.questions:
        first = f"the first code is at {solution.statements[0].place}" if solution.statements else "there is no code"
        raise solution.error(f"no heading starts a question, and {first}. Head each question like {_EXAMPLE}.")
    exercises = [_exercise(question, solution) for question in sheet.questions]

    class Coursework(Settings):
        def title(self) -> str:
            return sheet.title or name

        def introduction(self) -> str:
            return sheet.introduction

        def own_data(self) -> tuple[str, ...] | None:
            return tuple(solution.data)

        def days_needed(self) -> Mapping[str, int]:
            return {}

    def prepare(suite: Suite, market: Market, settings: Any, data: Data) -> Suite:
        made = prepared(suite, market, settings, data)
        return replace(made, remarks=[*_remarks(solution), *made.remarks])

    suite = Suite([exercise for exercise in exercises if exercise.answers], prepare=cache(prepare))
    data = data_of(lambda: solution.market)
    return replace(
        course,
        weeks={**course.weeks, name: asking(Coursework, lambda: exercises)},
        suite=lambda asked: suite if asked == name else course.suite(asked),
        data=lambda asked: data if asked == name else course.data(asked),
        solutions=lambda asked: {solution.path.name: solution.path} if asked == name else course.solutions(asked),
    )


def _exercise(question: Question, solution: Solution) -> Exercise:
    marked = {(each.name, each.row): each for each in solution.marked if each.statement.task == question.id}
    answers = [_answer(each, solution) for each in marked.values()]
    if _draws(question, solution):
        answers.append(FigureAnswer("the figure", Drawn(solution, question.id)))
    prompt, asked, written_points = question.text("prompt"), question.text("question"), question.written_points
    has_code = any(statement.task == question.id for statement in solution.statements)
    if not (answers or written_points) and (question.text("answer") or not has_code):
        prompt, asked, written_points = "", prompt or question.title, question.points  # It is all in words.
    points = total(question.points - written_points)
    if points < 0 or bool(points) != bool(answers):
        raise solution.error(_points_problem(question, points, bool(answers)))
    written = (
        Written(written_points, asked, question.text("rubric"), question.text("answer")) if written_points else None
    )
    words = {word.lower() for word in re.findall(r"[^\W\d_]{4,}|[A-Z]\w*[A-Z]", question.title)}
    topic = "|".join(rf"\b{re.escape(word)}" for word in sorted(words))
    return Exercise(
        question.id,
        question.title,
        points,
        prompt,
        answers,
        written,
        group=GROUP,
        topic=topic,
        stands_alone=True,
        hints=[" ".join(lines) for lines in question.hints],
    )


def _points_problem(question: Question, left: float, has_answers: bool) -> str:
    if left < 0 or has_answers:
        return (
            f"{question.id} has {shown(question.points)} points, and {shown(question.written_points)} of them are for "
            "words, which leaves none for its code. A heading's points include those of its written part."
        )
    return f"{question.id} has {shown(left)} points for code, but no figure and no line that ends with `# answer`."


def _draws(question: Question, solution: Solution) -> bool:
    drawing_functions = {
        name for each in solution.statements if each.seems_to_draw and each.is_a_definition for name in each.stores
    }
    own = (each for each in solution.statements if each.task == question.id and not each.is_a_definition)
    return any(each.seems_to_draw or each.calls & drawing_functions for each in own)


def _answer(marked: Marked, solution: Solution) -> Criterion:
    options: dict[str, Any] = {"tolerance": marked.tolerance, "weight": marked.weight}
    if marked.is_a_function:
        return FunctionAnswer(marked.name, Defined(solution, marked), **options)
    tasks = {each.task for each in solution.statements if marked.name in each.stores}
    return Answer(marked.name, Solved(solution, marked), row=marked.row, depth=1, is_reused=len(tasks) > 1, **options)


def _remarks(solution: Solution) -> Sequence[tuple[str, str]]:
    remarks = [("", remark) for remark in solution.remarks]
    for question in solution.sheet.questions:
        code = [(each.cell, each.node.lineno) for each in solution.statements if each.task == question.id]
        if code and question.last_prompt > code[-1]:
            advice = f"If that is a result, begin it with `Answer {question.id}:`."
            remarks.append((question.id, f"Markdown follows its code, and goes into the starter. {advice}"))
        if code and question.text("answer") and not question.written_points and _is_automatic(question, solution):
            remarks.append(
                (question.id, "It has a model answer but no `**In words (N points).**`, so no words are asked for.")
            )
    return remarks


def _is_automatic(question: Question, solution: Solution) -> bool:
    return any(each.statement.task == question.id for each in solution.marked) or _draws(question, solution)
