"""The pages that a department asks for: second marking, the examiner's sample and the class's log."""

from flask import Blueprint, g, redirect, request, url_for
from werkzeug import Response

from riskgrader.cohort import second_marking
from riskgrader.cohort.decisions import SECOND_MARKING
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.log import class_log
from riskgrader.cohort.numbers import number_in
from riskgrader.cohort.sampling import boundaries_in
from riskgrader.desk.state import Desk, in_turn, page, the_desk
from riskgrader.viewing.sample import USUAL_SIZE, write_sample

pages = Blueprint("moderation", __name__)
_LINES_SHOWN = 500


@pages.get("/moderation")
@in_turn
def moderation(desk: Desk) -> str:
    return _page(desk, sample_remarks=[])


def _page(desk: Desk, sample_remarks: list[str]) -> str:
    store, results = desk.room.store, desk.room.results.values()
    seconds = [
        task.written.second for result in results for task in result.tasks if task.written and task.written.second
    ]
    return page(
        "moderation.html",
        questions=desk.questions(),
        plan=store.setting(SECOND_MARKING),
        threshold=second_marking.THRESHOLD,
        boundaries=second_marking.boundaries_of(store),
        agreements=second_marking.agreements(results),
        disputed=sum(1 for second in seconds if second.is_disputed),
        sample_size=USUAL_SIZE,
        examiners_size=request.form.get("size", USUAL_SIZE),
        sample_remarks=sample_remarks,
    )


@pages.post("/moderation")
@in_turn
def plan(desk: Desk) -> Response:
    form, store = request.form, desk.room.store
    with desk.room.acting(g.marker):
        if form["of"] == "none":
            desk.said[g.marker] = second_marking.end(store)
        else:
            size = round(number_in(form["size"])) if form["of"] == "sample" else None
            terms = (size, number_in(form["threshold"]), boundaries_in(form["boundaries"]))
            desk.said[g.marker] = second_marking.begin(store, list(desk.room.results.values()), *terms)
    return redirect(url_for(".moderation"), 303)


@pages.post("/sample")
def sample() -> str:
    desk, size = the_desk(), round(number_in(request.form["size"]))
    desk.refuse_while_grading()
    with desk.writing, open_store(desk.folder) as store:
        remarks = write_sample(store, size, boundaries_in(request.form["boundaries"]))
    with desk.lock:
        return _page(desk, remarks)


@pages.get("/history")
@in_turn
def history(desk: Desk) -> str:
    lines = list(class_log(desk.room.store))
    end = min(request.args.get("end", len(lines), int), len(lines))
    start = max(end - _LINES_SHOWN, 0)
    return page("history.html", lines=lines[start:end], start=start)
