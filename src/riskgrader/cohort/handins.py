"""Sorts a download into one hand-in per student."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from riskgrader.assignments.config import CONFIG_NAME
from riskgrader.cohort.archives import UNREADABLE, Member, folder_members, open_zip, refuse_excess, zip_members
from riskgrader.cohort.platforms import Claim, Owner, claims, group_and_member, is_platform_name
from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.reports.text import printable
from riskgrader.runner.requests import DATA_NAME

MAX_STUDENTS = 5000
_NOT_STUDENTS = {DATA_NAME.lower(), CONFIG_NAME, "readme.md", "readme.txt"}
_WORK = re.compile(r"(?i)(my_?)?(solutions?|draft|final|main|helpers?|utils?|answers|homework|assignment|untitled)\d*")
_LONGEST_NAME_BYTES = 150

Files = list[tuple[Claim, Member]]


@dataclass(frozen=True)
class Handin:
    student: str  # Unique in the class, and safe as a file name on every system.
    owner: Owner
    files: tuple[tuple[Claim, Member], ...]
    problem: str = ""  # Why its files could not be kept.
    pinned_file: str = ""


@dataclass(frozen=True)
class Known:
    """What the class's records say. A download of late work is too small to show these things."""

    title: str = ""  # The assignment's name in a Blackboard download.
    is_student: Callable[[str], bool] = lambda name: False
    has_folders: bool = False  # Each student has one.


NOTHING_KNOWN = Known()


def find_handins(submissions: Path, out: Path, assignment: str, known: Known = NOTHING_KNOWN) -> list[Handin]:
    members = [m for m in _members(submissions, out, assignment, known) if m.path.lower() not in _NOT_STUDENTS]
    grouped: dict[Owner, Files] = defaultdict(list)
    for claim, member in zip(claims([member.path for member in members], known.title), members, strict=True):
        grouped[claim.owner].append((claim, replace(member, path=claim.path)))
    if not 0 < len(grouped) <= MAX_STUDENTS:
        raise UsageError(
            f"{submissions} holds {len(grouped):,} submissions. It should have one file or one sub-folder "
            f"for each student, and at most {MAX_STUDENTS:,}."
        )
    grouped = _once_for_each_group(grouped, known)
    labels = {owner: label_of(owner) for owner in grouped}
    # Names that differ only in case would share a file on Windows and macOS.
    times = Counter(label.casefold() for label in labels.values())
    handins = [
        Handin(label if times[label.casefold()] == 1 else tagged(label, repr(owner)), owner, tuple(grouped[owner]))
        for owner, label in labels.items()
    ]
    return sorted(handins, key=lambda handin: handin.student.casefold())


def _once_for_each_group(work: dict[Owner, Files], known: Known) -> dict[Owner, Files]:
    """Some versions of Moodle give each member a copy of the group's work, under the name `GROUP-Full name`."""
    if not all(owner.platform == "moodle" and owner.platform_id and "-" in owner.name for owner in work):
        return work
    # Someone who has a submission of their own in the class keeps it, with its marks.
    digests = {owner: _digest(files) for owner, files in work.items() if not known.is_student(owner.name)}
    copies = {owner: digest for owner, digest in digests.items() if digest}
    sharers = Counter((group, digest) for owner, digest in copies.items() for group, _ in group_and_member(owner.name))
    groups: dict[str, list[Owner]] = defaultdict(list)
    for owner, digest in copies.items():
        shared = [group for group, _ in group_and_member(owner.name) if sharers[group, digest] > 1]
        if shared:
            groups[shared[0]].append(owner)
    merged = dict(work)
    for group, members in groups.items():
        if len(members) > 1 and len({copies[member] for member in members}) == 1:
            merged[Owner.of_group(group, members)] = work[members[0]]
            for member in members:
                del merged[member]
    return merged


def _digest(files: Files) -> str:
    """Empty if they cannot be read."""
    try:
        refuse_excess([member for _, member in files])
        contents = sorted((claim.path, hashlib.sha256(member.read()).digest()) for claim, member in files)
    except (UngradableError, *UNREADABLE):
        return ""
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def _members(submissions: Path, out: Path, assignment: str, known: Known) -> list[Member]:
    if submissions.is_dir():
        members = list(folder_members(submissions.resolve(), out.resolve()))
    elif not submissions.is_file():
        raise UsageError(f"There is no folder or zip {submissions}.")
    else:
        try:
            with open_zip(submissions) as archive:
                members = list(zip_members(archive, submissions.resolve()))
        except UNREADABLE as error:
            raise UsageError(
                f"{submissions} is not a folder or a readable zip. Put a single student's file in a folder first."
            ) from error
    while inner := _unwrapped(members, assignment, known, is_zip=submissions.is_file()):
        members = inner
    return members


def _unwrapped(members: list[Member], assignment: str, known: Known, is_zip: bool) -> list[Member]:
    """The contents of a lone top folder, if that is the class's folder and not one student's. Otherwise empty."""
    members = [member for member in members if member.path.lower() not in _NOT_STUDENTS]
    folder = _lone_folder(members)
    if folder is None:
        return []
    inner = [replace(member, path=member.path.removeprefix(f"{folder}/")) for member in members]
    paths = [member.path for member in inner]
    if _names_students(paths, known):
        return inner
    if known.is_student(folder) or _looks_like_one_handin(paths, assignment, known, is_zip):
        return []
    return inner


def _lone_folder(members: list[Member]) -> str | None:
    """The one folder that holds every file, unless a platform named it for a student."""
    paths = [member.path for member in members if not member.refusal]
    if any("/" not in path or is_platform_name(path) for path in paths):
        return None
    folders = {path.split("/")[0] for path in paths}
    return folders.pop() if len(folders) == 1 else None


def _top_names(paths: list[str]) -> set[str]:
    return {path.split("/")[0] for path in paths} - {DATA_NAME}


def _names_students(paths: list[str], known: Known) -> bool:
    if any(is_platform_name(path) for path in paths):
        return True
    return any(known.is_student(PurePosixPath(name).stem) or known.is_student(name) for name in _top_names(paths))


def _looks_like_one_handin(paths: list[str], assignment: str, known: Known, is_zip: bool) -> bool:
    if len(_top_names(paths)) < 2:
        return True
    loose = [PurePosixPath(path) for path in paths if "/" not in path and path.lower() not in _NOT_STUDENTS]
    if any(path.stem.lower() == assignment or _WORK.fullmatch(path.stem) for path in loose):
        return True
    # Zipping a class's folder adds a top folder, so only in a zip may each loose file be another student's.
    may_be_a_file_each = is_zip and not known.has_folders
    return bool(loose) and not may_be_a_file_each


def label_of(owner: Owner) -> str:
    """It includes any id, even for a unique name, so that it need not change when a namesake hands in late."""
    has_id = owner.platform_id not in ("", owner.name) and not owner.member_ids
    label = f"{owner.name}_{owner.platform_id}" if has_id else owner.name
    safe = re.sub(r'[<>:"/\\|?*\s]', lambda match: " " if match[0] == " " else "_", printable(label)).strip(" .")
    safe = re.sub(" +", " ", safe).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    is_reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", safe)
    return safe if safe == label and safe and not is_reserved else tagged(safe, label)


def tagged(label: str, identity: str) -> str:
    return f"{label}_{hashlib.sha256(identity.encode()).hexdigest()[:6]}"
