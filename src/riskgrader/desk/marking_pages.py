"""The pages on which written answers are marked."""

from flask import Blueprint, abort, g, request

from riskgrader.cohort.applying import clashes_of, in_words, plainly
from riskgrader.cohort.decisions import CLASH_SETTLED, ITEM
from riskgrader.cohort.judging import Outcome, Receipt
from riskgrader.cohort.numbers import number_in
from riskgrader.cohort.settling import keep_earlier_mark, keep_value, take_other_value
from riskgrader.cohort.undoing import marks_resting_on, undo
from riskgrader.common.errors import UsageError
from riskgrader.desk.questions import Question, Seen
from riskgrader.desk.state import Desk, in_turn, page
from riskgrader.model.results import shown

pages = Blueprint("marking", __name__)


@pages.get("/mark/<task>")
@in_turn
def mark(desk: Desk, task: str) -> str:
    question = _question(desk, task)
    student = _student_with(question, request.args.get("student"))
    return _screen(desk, question, student or question.next_for(g.marker, None, ()), "mark.html")


@pages.get("/answers/<task>")
@in_turn
def answers(desk: Desk, task: str) -> str:
    return page("answers.html", question=_question(desk, task))


@pages.post("/presence/<task>")
@in_turn
def presence(desk: Desk, task: str) -> str:
    """A page says which answer it still shows, or that it is being closed."""
    question = _question(desk, task)
    if student := _student_with(question, request.form.get("student")):
        question.hand(student, g.marker)
    else:
        question.release(g.marker)
    return ""


@pages.post("/mark/<task>")
@in_turn
def act(desk: Desk, task: str) -> str:
    question, action = _question(desk, task), request.form["do"]
    student = _student_with(question, request.form.get("student"))
    if action in ("next", "back", "show"):
        return _screen(desk, question, _moved_to(desk, question, student))
    try:
        with desk.room.acting(g.marker):
            if action == "undo":
                undone = undo(desk.room.store, g.marker, request.form.get("source", ""))
                student = undone[0].student if undone[0].student in question.students else student
                receipt = Receipt(Outcome.SAVED, f"Undone: {desk.room.described(undone)}.")
            elif action in ("item", "delete"):
                receipt = Receipt(Outcome.SAVED, _change_rubric(question))
            else:
                receipt = _change_answer(question, student)
    except UsageError as error:
        return _screen(desk, question, student, message=f"Not saved. {error}", stops=True)
    is_surprising = receipt.outcome in (Outcome.CLASHED, Outcome.SAVED_FOR_OTHER_WORK)
    is_plain_to_see = action in ("toggle", "give", "comment") and not (is_surprising or receipt.is_anothers)
    return _screen(desk, question, student, message="" if is_plain_to_see else receipt.sentence, stops=is_surprising)


def _question(desk: Desk, task: str) -> Question:
    return desk.questions().get(task) or abort(404)


def _student_with(question: Question, code: str | None) -> str | None:
    return next((student for student in question.students if question.room.aliases[student] == code), None)


def _moved_to(desk: Desk, question: Question, student: str | None) -> str | None:
    if request.form["do"] == "next":
        codes = request.form.get("skipped", "").split()
        skipped = [each for each in question.students if desk.room.aliases[each] in codes]
        return question.next_for(g.marker, student, skipped)
    if request.form["do"] == "back":
        return question.marked_before(g.marker, student) or student
    return student


def _change_answer(question: Question, student: str | None) -> Receipt:
    form, store = request.form, question.room.store
    if not student:
        raise UsageError("That answer is not in the class now.")
    seen = Seen(student, form["basis"], form.get("comment_event" if form["do"] == "comment" else "mark_event", 0, int))
    if form["do"] == "comment":
        return question.give(seen, question.comment_kind, form["comment"].strip())
    if form["do"] == "toggle":
        return question.toggle(seen, form["item"])
    if form["do"] == "give":
        return question.give(seen, question.mark_kind, number_in(form["mark"]) if form["mark"].strip() else None)
    task = question.room.task(student, question.task.id)
    if seen.basis != question.answer(student).basis:
        raise UsageError("This answer has just changed.")
    if form["do"] == "earlier":
        return Receipt(Outcome.SAVED, keep_earlier_mark(store, student, task))
    for clash in clashes_of(student, task, store.decisions):
        if str(clash.id) == form["item"]:
            is_kept = form["do"] == "keep"
            return Receipt(Outcome.SAVED, keep_value(store, clash) if is_kept else take_other_value(store, task, clash))
    raise UsageError("That has been settled already.")


def _change_rubric(question: Question) -> str:
    form = request.form
    resting = len(marks_resting_on(question.room.store, question.task.id, form["item"]))
    if form["do"] == "delete":
        item = question.rubric.delete(form["item"])
        return f'"{item.text}" is deleted. Answers that had it, and wait to be marked again: {resting}.'
    item = question.rubric.put(form["item"], form["text"].strip(), number_in(form["points"]))
    return f'"{item.text}" is worth {shown(item.points)}. Marks that follow it: {resting}.'


def _screen(
    desk: Desk,
    question: Question,
    student: str | None,
    template: str = "answer.html",
    message: str = "",
    stops: bool = False,
) -> str:
    """`stops` drops any keys that were typed ahead, so that they do not carry the marker past the message."""
    for other in desk.questions().values():
        other.release(g.marker)
    student = student if student in question.students else None
    clashes = []
    if student:
        question.hand(student, g.marker)
        decisions = desk.room.store.decisions
        for clash in decisions.clashes(student, question.task.id, question.answer(student).basis):
            if clash.value["kind"] not in (question.mark_kind, question.comment_kind):
                continue
            stored = question.event(student, clash.value["kind"])
            values = (plainly(value, question.rubric) for value in (stored and stored.value, clash.value["value"]))
            clashes.append((clash, stored.who if stored else "nobody", *map(in_words, values)))
    kinds = (question.mark_kind, question.comment_kind, ITEM, CLASH_SETTLED)
    undoable = desk.room.undoable(g.marker, lambda event: event.task == question.task.id and event.kind in kinds)
    shown_now = {"question": question, "student": student, "clashes": clashes, "undoable": undoable}
    return page(template, **shown_now, message=message, stops=stops, questions=desk.questions())
