"""The errors that are shown to people as a message, never as a traceback."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """The call, or a file that it names, cannot be used. The message says why and what to do."""


class UngradableError(Exception):
    """One submission cannot be graded. That is reported as such, and is never a mark of zero."""


class MachineError(UngradableError):
    """The fault lies with this machine or the kit, so grading the same submission again may work."""


def refuse_unknown(names: Iterable[str], known: list[str], what: str) -> None:
    for name in names:
        if name not in known:
            choices = known if len(known) <= 15 else difflib.get_close_matches(name, known, 5, 0.3) or known
            raise UsageError(f'"{name}" is not {what}. Try one of: {", ".join(choices)}.')
