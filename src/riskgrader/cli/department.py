"""The commands for what a department requires."""

import sys
from collections.abc import Iterable
from pathlib import Path

import typer
from rich.console import Console

from riskgrader.cohort import second_marking
from riskgrader.cohort.carrying import carry
from riskgrader.cohort.erasing import erase
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.cohort.sampling import boundaries_in
from riskgrader.reports.terminal import say
from riskgrader.reports.text import log_safe


def run_second_marking(
    folder: Path, size: int | None, threshold: float, boundaries: str, is_off: bool, marker: str
) -> None:
    with open_store(folder) as store:
        notices = fold_workbooks(store)
        at = boundaries_in(boundaries) if boundaries else second_marking.boundaries_of(store)
        with store.acting(marker):
            if is_off:
                notices.append(second_marking.end(store))
            else:
                notices.append(second_marking.begin(store, list(store.results()), size, threshold, at))
                notices.append(f"Give them at the desk, or run: riskgrader workbooks {folder} MARKER... --second")
        publish(store)
    _say_all(notices)


def run_sample(folder: Path, size: int, boundaries: str) -> None:
    from riskgrader.viewing.sample import SAMPLE_NAME, write_sample

    with open_store(folder) as store:
        remarks = write_sample(store, size, boundaries_in(boundaries) if boundaries else ())
    _say_all([f"Wrote {folder / SAMPLE_NAME}.", *remarks])


def run_erase(folder: Path, student: str, is_confirmed: bool, marker: str) -> None:
    def confirm(who: str) -> None:
        if is_confirmed:
            return
        print(
            f"Erase {log_safe(who)}, with their work, marks and history? This cannot be undone. [y/N] ",
            end="",
            flush=True,
        )
        if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
            print("Nothing was erased.")
            raise typer.Exit(1)

    _say_all(erase(folder, student, confirm, marker))


def run_carry(source: Path, target: Path, marker: str) -> None:
    _say_all(carry(source, target, marker))


def _say_all(lines: Iterable[str]) -> None:
    for line in lines:
        say(Console(), line)
