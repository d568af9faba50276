"""The pages on which holds are settled and appeals are decided."""

from functools import partial

from flask import Blueprint, g, redirect, request, url_for
from werkzeug import Response

from riskgrader.cohort.applying import clashes_of, in_words, plainly
from riskgrader.cohort.deciding import CHANGE_WHAT_IS_GRADED, decide, withdraw_member
from riskgrader.cohort.decisions import OVERRIDE, PINNED_ATTEMPT, PINNED_FILE, SAMPLED, WITHDRAWN
from riskgrader.cohort.history import attempt_outcome, history_lines
from riskgrader.cohort.judging import Judgement, judge
from riskgrader.cohort.lateness import possible_times
from riskgrader.cohort.numbers import number_in
from riskgrader.cohort.records import Event
from riskgrader.cohort.undoing import undo
from riskgrader.common.errors import UsageError
from riskgrader.desk.holds import TITLES, earlier_words, holds, known_mistakes, settle_hold
from riskgrader.desk.questions import Seen, value_seen
from riskgrader.desk.state import Desk, in_turn, page
from riskgrader.model.results import TaskResult

pages = Blueprint("deciding", __name__)
_HOLDS_SHOWN = 20


@pages.get("/held")
@in_turn
def held(desk: Desk) -> str:
    every, start = holds(desk.room), max(request.args.get("start", 0, int), 0)
    start = start if start < len(every) else 0
    store = desk.room.store

    def times(student: str) -> list[str]:
        rules, attempts = store.assignment.late, store.all_attempts[student]
        found = possible_times(rules, store.current(student), attempts, store.decisions) if rules else []
        return [f"{time:%Y-%m-%dT%H:%M:%S}" for time in found]

    def clashes(student: str, task: TaskResult) -> list[tuple[Event, str]]:
        found = clashes_of(student, task, store.decisions)
        return [(clash, in_words(plainly(clash.value["value"], store.rubric(task.id)))) for clash in found]

    shown = {"every": every, "shown": every[start : start + _HOLDS_SHOWN], "start": start, "titles": TITLES}
    return page(
        "held.html",
        **shown,
        times=times,
        earlier_words=partial(earlier_words, store),
        known_mistakes=partial(known_mistakes, store),
        clashes=clashes,
        undoable=desk.room.undoable(g.marker, lambda event: bool(event.student) and event.kind != SAMPLED),
    )


@pages.post("/held/<hold_id>")
@in_turn
def settle(desk: Desk, hold_id: str) -> Response:
    with desk.room.acting(g.marker):
        if not (hold := next((hold for hold in holds(desk.room) if hold.id == hold_id), None)):
            raise UsageError("Somebody has settled that, or the work has changed. Reload the page to see it as it is.")
        sentence = settle_hold(desk.room.store, hold, request.form)
    whose = f"{desk.room.aliases[hold.results[0].student]}: " if hold.kind not in ("absent", "unnamed") else ""
    return _back(desk, whose + sentence)


@pages.post("/undo")
@in_turn
def take_back(desk: Desk) -> Response:
    with desk.room.acting(g.marker):
        undone = undo(desk.room.store, g.marker, request.form.get("source", ""))
    for event in undone:
        if event.kind in (PINNED_ATTEMPT, PINNED_FILE, WITHDRAWN):
            desk.regrade(event.student)
    return _back(desk, f"Undone: {desk.room.described(undone)}.")


@pages.get("/students")
@in_turn
def students(desk: Desk) -> str:
    return page("students.html")


@pages.get("/student/<code>")
@in_turn
def student(desk: Desk, code: str) -> str:
    name, store = desk.room.student(code), desk.room.store
    return page(
        "student.html",
        result=desk.room.result(name),
        attempts=[(attempt, attempt_outcome(store, attempt)) for attempt in store.all_attempts.get(name, ())],
        history=list(history_lines(store, name)),
        undoable=desk.room.undoable(g.marker, lambda event: event.student == name),
    )


@pages.post("/student/<code>")
@in_turn
def decide_for(desk: Desk, code: str) -> Response:
    form, store = request.form, desk.room.store
    # A button may name both the decision and its value. Otherwise the value is typed.
    what, _, value = form["what"].partition(" ")
    name, value = desk.room.student(code), value or form.get("value", "").strip()
    with desk.room.acting(g.marker):
        if form["work"] != store.work_basis(name):
            raise UsageError("Other work of theirs counts now. Reload the page to see it.")
        if what == "pin-file":  # By its number, since its name may say whose it is.
            value = "".join(desk.room.result(name).files[int(value) :][:1])
        if "member" in form:
            sentence = withdraw_member(store, form["member"], value, _reason()) or "They are not in this group."
        else:
            sentence = "It is graded again." if what == "regrade" else decide(store, name, what, value, _reason())
    if what == "regrade" and not store.handin(name):
        raise UsageError("The class lacks their files. Add their download again, under Add work.")
    if what in (*CHANGE_WHAT_IS_GRADED, "regrade"):
        desk.regrade(name)
    return _back(
        desk, f"{code}: {sentence if request.form.get('back') or what == 'owner' else desk.room.mask(name)(sentence)}"
    )


@pages.post("/student/<code>/<task>")
@in_turn
def decide_task(desk: Desk, code: str, task: str) -> Response:
    form, name = request.form, desk.room.student(code)
    kind, mark = form["kind"], None if "clear" in form else number_in(form["value"])
    if kind == OVERRIDE and mark is not None and not _reason():
        raise UsageError("That needs a reason, which the student sees.")
    with desk.room.acting(g.marker):
        _, replaces = value_seen(desk.room, Seen(name, form["basis"], form.get("event", 0, int)), task, kind)
        judgement = Judgement(name, desk.room.task(name, task), kind, mark, _reason(), form["basis"], replaces)
        receipt = judge(desk.room.store, judgement)
    return _back(desk, receipt.sentence)


def _reason() -> str:
    return request.form.get("why", "").strip()


def _back(desk: Desk, sentence: str) -> Response:
    desk.said[g.marker] = sentence
    if code := request.form.get("back"):
        return redirect(url_for(".student", code=code), 303)
    return redirect(url_for(".held", start=request.form.get("start") or None), 303)
