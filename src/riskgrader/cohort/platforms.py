"""Whose file is this? Reads the names that Moodle, Canvas and Blackboard give to downloads."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

_MOODLE = re.compile(r"(?P<name>[^/]*?)_(?:(?P<id>\d+)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<path>.+)", re.DOTALL)
_BLACKBOARD = re.compile(r"(?P<who>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<path>.+)|\.txt)", re.DOTALL)
_CANVAS_FILE = r"(?:(?P<file>\d+)_(?P<path>.+)|(?P<entry>text|link)\.html)"
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_|late_)?(?P<name>anon)_(?P<id>[^_/]+)_" + _CANVAS_FILE, re.DOTALL)
_CANVAS = re.compile(r"(?P<name>[^/]+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_" + _CANVAS_FILE, re.DOTALL)
_LONGEST_GROUP = 254  # Moodle's own limit on a group's name.


@dataclass(frozen=True)
class Owner:
    name: str
    platform: str = ""
    platform_id: str = ""

    @classmethod
    def of_group(cls, name: str, members: Iterable["Owner"]) -> "Owner":
        """For work that Moodle lists once for each member. Its id is all of theirs, as in 11+12."""
        return cls(name, "moodle", "+".join(sorted(member.platform_id for member in members)))

    @property
    def member_ids(self) -> list[str]:
        is_group = self.platform == "moodle" and "+" in self.platform_id
        return self.platform_id.split("+") if is_group else []

    @property
    def identity(self) -> tuple[str, str]:
        """A name may be corrected, but the platform's id stays. A group's members may change, but its name stays."""
        if self.member_ids:
            return self.platform, self.name
        return self.platform, self.platform_id or self.name


@dataclass(frozen=True)
class Claim:
    owner: Owner
    path: str  # The file's name as the student had it.
    attempt: str = ""  # Later attempts sort later.
    upload: int = 0
    title: str = field(default="", repr=False)  # Blackboard's name for the assignment.
    is_late: bool = False  # As Canvas says.
    is_in_folder: bool = False  # Of the student's own, in a plain download.


def group_and_member(name: str) -> list[tuple[str, str]]:
    """Each way to read Moodle's `GROUP-Full name`, longest group first. Either part may have hyphens of its own."""
    last = min(len(name) - 2, _LONGEST_GROUP)
    return [(name[:at], name[at + 1 :]) for at in range(last, 0, -1) if name[at] == "-"]


def is_platform_name(path: str) -> bool:
    return any(pattern.fullmatch(path) for pattern in (_MOODLE, _BLACKBOARD, _CANVAS_ANONYMOUS, _CANVAS))


def claims(paths: Sequence[str], known_title: str = "") -> list[Claim]:
    """One for each path.

    Blackboard's titles and usernames can both hold `_`, so the title is what the whole class's names share. A late
    student's names alone cannot show it, and then it is known from the earlier download.
    """
    paths = [unicodedata.normalize("NFC", path) for path in paths]
    whos = [match["who"] for path in paths if (match := _BLACKBOARD.fullmatch(path))]
    shared = os.path.commonprefix(whos)
    title = known_title if known_title and shared.startswith(f"{known_title}_") else shared.rpartition("_")[0]
    # Canvas's pattern is loose enough to fit a plain name such as s_12_2026_final.py, so it has to be the rule.
    is_canvas = 2 * sum(bool(_CANVAS.fullmatch(p) or _CANVAS_ANONYMOUS.fullmatch(p)) for p in paths) >= len(paths)
    return [_claim(path, title, is_canvas) for path in paths]


def _claim(path: str, title: str, is_canvas: bool) -> Claim:
    if match := _MOODLE.fullmatch(path):
        return Claim(Owner(match["name"], "moodle", match["id"] or ""), match["path"])
    if match := _BLACKBOARD.fullmatch(path):
        username = match["who"][len(title) + 1 :] if title else match["who"]
        return Claim(Owner(username, "blackboard", username), match["path"] or "note.txt", match["time"], title=title)
    if is_canvas and (match := _CANVAS_ANONYMOUS.fullmatch(path) or _CANVAS.fullmatch(path)):
        name = match["path"] or f"{match['entry']}.html"
        return Claim(
            Owner(match["name"], "canvas", match["id"]),
            name,
            upload=int((match["file"] or "0")[:18]),
            is_late=bool(match["late"]),
        )
    folder, _, inside = path.partition("/")
    return Claim(Owner(folder), inside, is_in_folder=True) if inside else Claim(Owner(PurePosixPath(path).stem), path)
