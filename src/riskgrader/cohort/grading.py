"""`riskgrader grade`: takes in a download, grades whatever has changed, and publishes the class."""

import hashlib
import importlib.util
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from riskgrader.cohort.attempts import current, owner_of, take_in
from riskgrader.cohort.decisions import ADJUSTMENT, EXTENSION, REMOVED, SUBMITTED, WAIVER, digest
from riskgrader.cohort.handins import Handin, Known, find_handins
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.pool import Setup, graded
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.cohort.records import Attempt
from riskgrader.cohort.resemblance import remember_sources, write_similarity
from riskgrader.cohort.roster import people_in
from riskgrader.cohort.store import Store, open_store
from riskgrader.cohort.tables import read_table
from riskgrader.config import (
    CONFIG_NAME,
    Assignment,
    assignment_here,
    assignment_name,
    course_here,
    find_data,
    find_file,
)
from riskgrader.course_folder import course_files, course_in
from riskgrader.errors import UsageError
from riskgrader.files import kit_digest
from riskgrader.reports.overview import Overview
from riskgrader.results import Person
from riskgrader.runner.requests import DATA_NAME, Sandbox

Progress = Callable[[int, int], None]
_FROM_ROSTER = "From the roster."


@dataclass(frozen=True)
class Given:
    """What was named on the command line. For the rest, a class keeps what it had."""

    data: Path | None = None
    config: Path | None = None
    timeout: float | None = None
    roster: Path | None = None
    course: Path | None = None
    against: tuple[Path, ...] = ()
    material: tuple[Path, ...] = ()


def grade_class(
    name: str,
    submissions: Path,
    out: Path,
    given: Given,
    jobs: int,
    sandbox: Sandbox,
    on_progress: Progress = lambda *_: None,
) -> tuple[Overview, int]:
    """The class, and how many were graded this time. Students graded before and absent now keep their results."""
    name = assignment_name(name)
    if not (out / "class.json").exists():  # So that an unusable call leaves no folder behind.
        find_data(assignment_here(name, given.config, timeout=given.timeout, course=given.course), given.data)
        find_handins(submissions, out, name)
    with open_store(out, name) as store:
        notices = fold_workbooks(store)
        try:
            with store.records.together():
                notices += _take_settings(store, given)
                remember_sources(store, given.against, given.material)
                notices += _take_work(store, submissions, given.roster)
        finally:
            store.forget()
        count = regrade(store, jobs, sandbox, on_progress, hidden=(submissions,))
        notices += write_similarity(store)
        return publish(store, notices), count


def regrade(
    store: Store, jobs: int, sandbox: Sandbox, on_progress: Progress = lambda *_: None, hidden: Sequence[Path] = ()
) -> int:
    """Grade each current attempt whose result is missing or out of date."""
    due = {student: attempt for student in store.attempts if _is_due(store, attempt := store.current(student))}
    work = [(handin, store.fingerprint(due[handin.student])) for handin in filter(None, map(store.handin, due))]
    setup = setup_of(store, sandbox, hidden)
    on_progress(0, len(work))
    with closing(graded(setup, work, jobs)) as results:
        for done, result in enumerate(results, 1):
            store.records.add_result(due[result.student], result.fingerprint, result.model_dump_json())
            store.write(f"results/{result.student}.json", store.result(result.student).model_dump_json(indent=1))
            on_progress(done, len(work))
    return len(work)


def setup_of(store: Store, sandbox: Sandbox, hidden: Sequence[Path] = ()) -> Setup:
    data = (store.folder / "data" / f"{store.setting('data')}.csv").resolve()
    return Setup(
        store.assignment, data, store.record.seed, sandbox, (*hidden, store.folder), store.folder / "attachments"
    )


def _is_due(store: Store, attempt: Attempt) -> bool:
    result = store.found(attempt)
    if not result or result.fingerprint != store.fingerprint(attempt):
        return True
    # The name is a student's, so only a top-level one is looked up: that imports nothing.
    return any(name.isidentifier() and importlib.util.find_spec(name) for name in result.missing_modules)


def _take_settings(store: Store, given: Given) -> list[str]:
    """A file is taken if it is named, if the class has none yet, or if it is the class's own file and was edited."""
    is_new, notices = store.setting("setup") is None, []

    def chosen(named: Path | None, usual: str, key: str, has_one: bool) -> Path | None:
        path = find_file(named, usual, [Path()])
        if named or not path or not has_one or str(path.resolve()) == store.setting(key):
            return path
        is_same = digest(path.read_bytes()) == store.setting("data") or path.read_text(
            "utf-8-sig", "replace"
        ) == store.setting("settings")
        option = "--data" if usual == DATA_NAME else "--config"
        notices.extend(
            [f"The {usual} in this folder is not the class's own, and was not used. To use it, add {option}."]
            * (not is_same)
        )
        return None

    config = chosen(given.config, CONFIG_NAME, "settings file", not is_new)
    before = None if is_new else store.assignment
    notices += _take_course(store, course_here(config, given.course).folder)
    if config or given.timeout is not None:
        name, course = store.record.assignment, store.course_folder
        assignment = assignment_here(name, config, course=course) if config else store.assignment
        if given.timeout is not None and not 0 < given.timeout < float("inf"):
            raise UsageError("--timeout must be a positive number of seconds.")
        store.remember("settings", assignment.source)
        store.remember("settings file", str(config.resolve()) if config else store.setting("settings file"))
        is_limit_changed = before and tomllib.loads(before.source).get("limits") != tomllib.loads(
            assignment.source
        ).get("limits")
        store.remember("timeout", given.timeout or (None if is_limit_changed else store.setting("timeout")))
        notices += _differences(before, store.assignment) if before else []
    has_own_data = store.assignment.settings.own_data() is not None
    data = None if has_own_data else chosen(given.data, DATA_NAME, "data file", bool(store.setting("data")))
    if has_own_data:
        find_data(store.assignment, given.data)  # Its data is in the class's copy of the course.
    elif data or not store.setting("data"):
        notices += _take_data(store, find_data(store.assignment, data))
    setup = _setup_digest(store.assignment, store.setting("data"))
    if setup != store.setting("setup"):
        from riskgrader.grader import Grader

        # So that unusable data or settings are refused before anything is changed.
        Grader(store.assignment, data or store.folder / "data" / f"{store.setting('data')}.csv")
        store.remember("setup", setup)
    return notices


def _take_course(store: Store, named: Path | None) -> list[str]:
    """The folder that was named, or else the class's own as it now is. The class keeps a copy."""
    folder = named or (Path(known) if (known := store.setting("course folder")) and Path(known).is_dir() else None)
    if not folder:
        return []
    before, course = store.setting("course"), course_in(folder)
    for name, source in course_files(folder).items():
        store.write(f"courses/{course.digest}/{name}", source)
    store.remember("course", course.digest)
    store.remember("course folder", str(course.folder))
    return [f"The course in {folder} has changed, so everyone is regraded."] * (before not in (None, course.digest))


def _take_data(store: Store, path: Path) -> list[str]:
    if path.stat().st_size > 2**26:
        raise UsageError(f"{path} cannot be used: it is larger than 50 MB.")
    content, before = path.read_bytes(), store.setting("data")
    if not (store.folder / "data" / f"{digest(content)}.csv").exists():
        store.write(f"data/{digest(content)}.csv", content)
    store.remember("data", digest(content))
    store.remember("data file", str(path.resolve()))
    return [f"The data is now {path}, which differs from what the class had."] * (before not in (None, digest(content)))


def _differences(before: Assignment, after: Assignment) -> list[str]:
    def flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            value = {each["id"]: each for each in value} if key == "questions" else value
            yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]

    old, new = (
        dict(flat(tomllib.loads(each.source))) | {"limits.seconds": each.limits.seconds} for each in (before, after)
    )
    changes = [
        f"{key} from {str(old.get(key, 'its default'))[:80]} to {str(new.get(key, 'its default'))[:80]}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]
    return [f"The settings changed: {'; '.join(changes)}."] * bool(changes)


def _take_work(store: Store, submissions: Path, roster: Path | None) -> list[str]:
    awaited = dict(store.absent)
    if roster:
        table = read_table(roster)
        try:
            people = people_in(table, with_times=bool(store.assignment.late))
        except UsageError as error:
            raise UsageError(f"{roster} cannot be used. {error}") from error
        store.remember("roster", [person.model_dump() for person in people], why=roster.name)
    awaited |= store.absent
    attempts = store.records.attempts()
    names = {owner_of(attempt).name for each in attempts.values() for attempt in each}
    known = Known(
        title=store.setting("title") or "",
        is_student=lambda name: name in names or bool(store.roster.whose(Owner(name))),
        has_folders=bool(attempts) and all(each[0].about.get("is_folder") for each in attempts.values()),
    )
    handins: list[Handin] = find_handins(submissions, store.folder, store.record.assignment, known)
    store.remember("title", max(claim.title for handin in handins for claim, _ in handin.files) or known.title)
    was_removed = {student for student in attempts if store.decisions.value(student, "", REMOVED)}
    notices = list(take_in(handins, store.folder, store.decisions, store.roster))
    store.forget()
    for student in was_removed & store.attempts.keys():  # Deleting a result is also a way to have it graded again.
        store.records.add_result(store.current(student), "", "")
    for student, each in store.attempts.items() if roster else ():
        times = [time for person in store.members[student] if (time := store.roster.people[person].submitted)]
        latest = current(each, store.decisions, ignoring_pins=True)
        listed = [e.value for e in store.records.events(student) if (e.task, e.why) == (str(latest.id), _FROM_ROSTER)]
        if times and listed[-1:] != [max(times)]:  # The same roster again leaves a typed time alone.
            store.decisions.add(student, str(latest.id), SUBMITTED, max(times), _FROM_ROSTER)
    return [*notices, *_carry_decisions(store, awaited)]


def _carry_decisions(store: Store, awaited: dict[str, Person]) -> Iterator[str]:
    """What was decided for someone with no work yet goes to the label that their work, or a new roster, gives them."""
    labels = {person: student for student, people in store.members.items() for person in people}
    labels |= {at: label for label, person in store.absent.items() for at in store.roster.find(person)}
    for (before, person), kind in product(awaited.items(), (EXTENSION, WAIVER, ADJUSTMENT)):
        if not ((event := store.decisions.latest(before, "", kind)) and event.value):
            continue
        for label in (labels[at] for at in store.roster.find(person) if labels.get(at, before) != before):
            if store.decisions.value(label, "", kind):
                yield f"{label} has its own {kind}, so the one for {before} does not apply."
            else:
                store.records.add(replace(event, student=label))
                store.decisions.add(before, "", kind, None, f"Passed to {label}.")
                yield f"The {kind} for {before} now applies to {label}."


def _setup_digest(assignment: Assignment, data: str) -> str:
    terms = (
        assignment.name,
        assignment.settings,
        assignment.tasks,
        sorted(assignment.credit.items()),
        assignment.limits,
        assignment.course.digest,
    )
    return hashlib.sha256(repr((terms, data, kit_digest())).encode()).hexdigest()[:20]
