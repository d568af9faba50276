"""Finds the settings file, the course and the data for a command that was run in some folder."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from riskgrader.assignments.config import CONFIG_NAME, Assignment, assignment_from, assignment_name
from riskgrader.assignments.course import Course
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.common.files import decoded
from riskgrader.courses.folder import course_in
from riskgrader.runner.requests import DATA_NAME


def find_file(given: Path | None, name: str, folders: Iterable[Path]) -> Path | None:
    """The file that was asked for, or else the first with the usual name in these folders."""
    if given and not given.is_file():
        raise UsageError(f"There is no file {given}.")
    return given or next((folder / name for folder in folders if (folder / name).is_file()), None)


def find_data(assignment: Assignment, given: Path | None, *beside: Path) -> Path:
    if (own := assignment.settings.own_data()) is not None:
        if given:
            raise UsageError(
                f"{assignment.name} comes with its own data ({', '.join(own) or 'none'}). Leave out --data."
            )
        return assignment.course.folder or Path()
    if path := find_file(given, DATA_NAME, [*beside, Path()]):
        return path
    if assignment.course.sealed_settings is not None:
        raise UsageError(f"No {DATA_NAME} was found. Put the handout's file in this folder, or name it with --data.")
    raise UsageError(
        f"No {DATA_NAME} was found. Put the course's file in this folder, or name it with --data. "
        f"To practise on simulated returns, run: riskgrader start {assignment.name} --sample-data"
    )


def course_here(config: Path | None, folder: Path | None) -> Course:
    """The course in the folder that was named, or else in the one that the settings file names."""
    if config and not folder and course_in(None).sealed_settings is None:
        try:
            named = tomllib.loads(decoded(config.read_bytes())).get("course")
        except (UsageError, tomllib.TOMLDecodeError) as error:
            raise UsageError(f"{config}: {error}") from error
        folder = config.parent / named if named and isinstance(named, str) else None
    return course_in(folder)


def handout_heading(name: str) -> str:
    return f"# The settings of {name}. The checker has its own copy.\n"


def handed_out_with(config: Path | None) -> str | None:
    """The assignment whose handout this settings file came in. Another handout's checker may be installed."""
    heading = re.match(handout_heading(r"(\S+)").strip(), decoded(config.read_bytes())) if config else None
    return heading[1] if heading else None


def assignment_here(
    name: str, given: Path | None, *beside: Path, timeout: float | None = None, course: Path | None = None
) -> Assignment:
    """With the settings file that was named, or else one in these folders or the current one."""
    config = find_file(given, CONFIG_NAME, [*beside, Path()])
    chosen = course_here(config, course)
    name = assignment_name(name)
    if chosen.sealed_settings is not None and name not in chosen.weeks:
        raise UsageError(
            f"The checker that is installed is for {next(iter(chosen.weeks))}, and not {name}. "
            f"Install the one from the handout for {name}. In a notebook, then restart the kernel."
        )
    refuse_unknown([name], list(chosen.weeks), "an assignment")
    try:
        assignment = assignment_from(name, decoded(config.read_bytes()) if config else "", chosen)
    except (UsageError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{config}: {error}") from error
    if timeout is None:
        return assignment
    if not 0 < timeout < float("inf"):
        raise UsageError("--timeout must be a positive number of seconds.")
    return replace(assignment, limits=replace(assignment.limits, seconds=timeout))
