"""The errors that are shown to people as a message, never as a traceback."""


class UsageError(Exception):
    """The call, or a file that it names, cannot be used. The message says why and what to do."""


class UngradableError(Exception):
    """One submission cannot be graded. That is reported as such, and is never a mark of zero."""


class MachineError(UngradableError):
    """The fault lies with this machine or the kit, so grading the same submission again may work."""
