"""Keeps every piece of work that a class is given, under a student label that never changes."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from riskgrader.cohort.archives import UNREADABLE, Member, open_zip, refuse_excess
from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import PINNED_ATTEMPT, Decisions
from riskgrader.cohort.handins import Handin, tagged
from riskgrader.cohort.platforms import Claim, Owner
from riskgrader.cohort.records import Attempt, Records
from riskgrader.cohort.roster import Roster
from riskgrader.common.errors import UngradableError
from riskgrader.common.files import write_atomically

_CLOCKS_DIFFER_BY = 60  # Seconds.


def owner_of(attempt: Attempt) -> Owner:
    return Owner(**attempt.about["owner"])


def current(attempts: Sequence[Attempt], decisions: Decisions) -> Attempt:
    """The pinned one, or else the latest: by the platform's own order where there is one, and else by arrival."""
    pinned = decisions.value(attempts[0].student, "", PINNED_ATTEMPT)
    if chosen := next((attempt for attempt in attempts if attempt.id == pinned), None):
        return chosen
    latest = attempts[0]
    for attempt in attempts[1:]:
        before, after = (each.about.get("order") for each in (latest, attempt))
        latest = latest if before and after and after < before else attempt
    return latest


def seems_older(attempt: Attempt, before: Attempt) -> bool:
    """Files' dates are only a sign, since copying changes them."""
    dates = [each.about.get("modified") or 0 for each in (attempt, before)]
    return bool(all(dates) and not attempt.about.get("order") and dates[0] < dates[1] - _CLOCKS_DIFFER_BY)


def take_in(handins: Sequence[Handin], folder: Path, records: Records, roster: Roster) -> Iterator[Attempt]:
    """The attempt that each hand-in is. Work that is new is added, and work whose copy was lost is kept again."""
    known = records.attempts()
    for handin in _labelled(handins, known, roster):
        contents, problem = _contents(handin)
        claims = [] if problem else [[claim.path, claim.attempt, claim.upload] for claim, _ in handin.files]
        name = digest(claims, problem, [digest(content) for content in contents])
        if not zipfile.is_zipfile(path := folder / "attempts" / f"{name}.zip"):
            write_atomically(path, _zipped(handin, contents))
        seen = next((attempt for attempt in known.get(handin.student, ()) if attempt.digest == name), None)
        yield seen or records.add_attempt(handin.student, name, _about(handin) | {"files": claims, "problem": problem})


def kept_handin(attempt: Attempt, folder: Path) -> Handin | None:
    """None if its copy is lost, or the work is from before files were kept."""
    path, owner = (folder / "attempts" / f"{attempt.digest}.zip").resolve(), owner_of(attempt)
    if "files" not in attempt.about or not zipfile.is_zipfile(path):
        return None
    with open_zip(path) as archive:
        sizes = [info.file_size for info in archive.infolist()]
    files = [
        (Claim(owner, name, time, upload), Member(name, size, path, position))
        for position, ((name, time, upload), size) in enumerate(zip(attempt.about["files"], sizes, strict=True))
    ]
    return Handin(attempt.student, owner, tuple(files), problem=attempt.about["problem"])


def _labelled(handins: Sequence[Handin], known: dict[str, list[Attempt]], roster: Roster) -> Iterator[Handin]:
    """A student whom the class knows keeps their label, and nobody else is given it."""
    labels = {owner_of(attempt).identity: student for student, attempts in known.items() for attempt in attempts}
    by_people = {tuple(roster.whose(owner_of(attempts[-1]))): student for student, attempts in known.items()}
    taken = {student.casefold() for student in known}
    here = {labels.get(handin.owner.identity) for handin in handins}
    for handin in handins:
        label, people = labels.get(handin.owner.identity), tuple(roster.whose(handin.owner))
        if not label and people and by_people.get(people) not in here | {None}:
            label = by_people[people]  # The same person, under another file name or from another platform.
        if not label:
            label = (
                tagged(handin.student, repr(handin.owner.identity))
                if handin.student.casefold() in taken
                else handin.student
            )
        taken.add(label.casefold())
        here.add(label)
        yield replace(handin, student=label)


def _contents(handin: Handin) -> tuple[list[bytes], str]:
    try:
        refuse_excess([member for _, member in handin.files])
        return [member.read() for _, member in handin.files], ""
    except UngradableError as error:
        return [], str(error)
    except UNREADABLE as error:
        return [], f"A file in the submission is damaged or locked by a password: {error}"


def _zipped(handin: Handin, contents: Sequence[bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for position, ((claim, _), data) in enumerate(zip(handin.files, contents, strict=False)):
            archive.writestr(f"{position}/{Path(claim.path).name}", data)
    return content.getvalue()


def _about(handin: Handin) -> dict[str, object]:
    claims = [claim for claim, _ in handin.files]
    time, upload = max(claim.attempt for claim in claims), max(claim.upload for claim in claims)
    return {
        "owner": asdict(handin.owner),
        "order": time or (f"{upload:020}" if upload else ""),
        "submitted": time and f"{time[:10]}T{time[11:].replace('-', ':')}",
        "is_late": any(claim.is_late for claim in claims) if handin.owner.platform == "canvas" else None,
        "modified": max(member.modified for _, member in handin.files),
        "is_folder": all(claim.is_in_folder for claim in claims),
    }
