"""`riskgrader start`: a file with every prompt in it, and the repository around it."""

import json
import os
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import CONFIG_NAME, Assignment
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.hosting import rendered, template_text
from riskgrader.model.results import shown
from riskgrader.model.tasks import Task
from riskgrader.runner.requests import DATA_NAME

FORMATS = ["ipynb", "py", "qmd"]
_LOADING = f'Returns = pd.read_csv("{DATA_NAME}", index_col="date", parse_dates=True)'
_NOT_LOADING = f"# With {DATA_NAME} beside this file, remove the # from the next line.\n# {_LOADING}"
_SIMULATED_NOTE = f"The {DATA_NAME} in this folder is simulated by riskgrader. It holds no real returns.\n"


def start(
    assignment: Assignment, folder: Path, file_format: str, sample_data: bool, kit_source: str | None
) -> list[Path]:
    """Write the files, or none of them if one is already there. With a `kit_source`, it is a whole repository."""
    refuse_unknown([file_format], FORMATS, "a format")
    name = f"{assignment.name}.{file_format}"
    if folder.suffix[1:] in FORMATS and not folder.is_dir():
        raise UsageError(f"{folder} looks like a file. Name a folder to write {name} in, and its kind with --format.")
    files: dict[str, str | bytes] = {
        name: starter(assignment, file_format, sample_data or (folder / DATA_NAME).exists())
    }
    course = assignment.course.folder
    if (assignment.source or course) and not (folder / CONFIG_NAME).exists():
        files[CONFIG_NAME] = assignment.source_for_students(
            Path(os.path.relpath(course, folder)).as_posix() if course else ""
        )
    files |= own_data(assignment, folder)
    if kit_source is not None:
        files |= repository(assignment, name, kit_source, sample_data)
    if sample_data:
        from riskgrader.model.market import clean_csv

        sample = assignment.course.data(assignment.name).sample
        if not sample:
            raise UsageError(f"{assignment.name} comes with its own data. Leave out --sample-data.")
        files |= {DATA_NAME: clean_csv(sample()), "SIMULATED.txt": _SIMULATED_NOTE}
        is_there = [path for path in (DATA_NAME, "SIMULATED.txt") if _holds(folder / path, files[path])]
        files = {path: content for path, content in files.items() if path not in is_there}
        if (folder / name).exists():
            del files[name]  # The work is there, and only the data is wanted.
    return write_new(folder, files)


def new_course(folder: Path) -> list[Path]:
    """A small worked solution, with simulated prices."""
    import numpy as np
    import pandas as pd

    from riskgrader.model.market import clean_csv

    days = pd.bdate_range("2020-01-01", periods=1001, name="Date")
    returns = 0.01 * np.random.default_rng(1).standard_t(5, (len(days), 2))
    prices = pd.DataFrame(100 * np.exp(returns.cumsum(axis=0)), days, ["ALFA", "BETA"]).round(2)
    return write_new(folder, {"coursework.py": template_text("coursework.py.txt"), "Prices.csv": clean_csv(prices)})


def own_data(assignment: Assignment, folder: Path) -> dict[str, bytes]:
    """The data files of a worked solution that the folder does not have yet."""
    if not assignment.is_worked:
        return {}
    files = assignment.course.data(assignment.name).load(folder, {}).files
    return {name: content for name, content in files.items() if not _holds(folder / name, content)}


def data_names(assignment: Assignment) -> str:
    own = assignment.settings.own_data()
    return ", ".join(f"`{name}`" for name in ([DATA_NAME] if own is None else own))


def write_new(folder: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    if taken := [str(folder / path) for path in files if (folder / path).exists()]:
        raise UsageError(f"Nothing was written, so as not to overwrite {', '.join(taken)}.")
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
    return [folder / path for path in files]


def _holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == (content.encode() if isinstance(content, str) else content)


def repository(assignment: Assignment, file: str, kit_source: str, simulated: bool) -> dict[str, str]:
    if not kit_source.strip() or "${{" in kit_source or not kit_source.isprintable():
        raise UsageError(
            "Say where the repository should install the kit from, since it is not on PyPI: "
            "--kit git+https://HOST/OWNER/riskgrader@TAG, or the URL or path of a wheel."
        )
    values = {"assignment": assignment, "file": file, "source": kit_source, "simulated": simulated}
    values |= {"data": data_names(assignment)}
    return {
        "README.md": rendered("repository.md", **values),
        ".github/workflows/check.yml": rendered("workflow.yml", quoted_source=json.dumps(kit_source), **values),
    }


def starter(assignment: Assignment, file_format: str, has_data: bool = False, wheel: str = "") -> str:
    blocks = list(_blocks(assignment, has_data, wheel))
    if file_format == "ipynb":
        import nbformat

        makers: dict[bool, Any] = {True: nbformat.v4.new_code_cell, False: nbformat.v4.new_markdown_cell}
        cells = [makers[is_code](text, id=f"cell-{at}") for at, (is_code, text) in enumerate(blocks)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return str(nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))) + "\n"
    if file_format == "qmd":
        body = (f"```{{python}}\n{text}\n```" if is_code else text for is_code, text in blocks)
        return "\n\n".join(["---\njupyter: python3\n---", *body]) + "\n"
    return (
        "\n\n".join(f"# %%\n{text}" if is_code else f"# %% [markdown]\n{_commented(text)}" for is_code, text in blocks)
        + "\n"
    )


def _names(task: Task) -> str:
    functions = [
        name for name in task.names if f"`{name}(" in task.prompt and re.search(r"(?i)\bor (write|build)", task.prompt)
    ]
    variables = ", ".join(name for name in task.names if name not in functions)
    return f"either {variables}, or the function {functions[0]}" if functions and variables else ", ".join(task.names)


def _commented(text: str) -> str:
    lines = (line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, 98) or [""])
    return "\n".join(f"# {line}".rstrip() for line in lines)


def _blocks(assignment: Assignment, has_data: bool, wheel: str) -> Iterator[tuple[bool, str]]:
    """Whether each is code, and its text."""
    yield False, rendered("opening.md", assignment=assignment).strip()
    installing = f"# If the import fails, remove the # from the next line and run this again.\n# %pip install {wheel}\n"
    yield True, f"{installing if wheel else ''}from riskgrader import check, hint"
    if (own := assignment.settings.own_data()) is None:
        setups = dict.fromkeys(task.setup for task in assignment.tasks if task.setup)
        loading = "\n".join([_LOADING if has_data else _NOT_LOADING, *setups])
        yield True, f"{assignment.course.opening_code}\n\n{loading}"
    else:
        yield True, "# Import your libraries here" + (f", and read {', '.join(own)}." if own else ".") + "\n"
    for task in assignment.tasks:
        yield False, f"## {f'{task.id} {task.title}'.strip()} ({shown(task.max_score)} points)\n\n{task.prompt}".strip()
        if task.is_automatic:
            yield (
                True,
                f"# Names for {task.id}: {_names(task)}\n" if task.names else f"# Draw {task.id} here.\n",
            )
            yield True, f'check("{task.id}")'
        if task.written:
            yield False, f"**In words ({shown(task.written.points)} points).** {task.written.question}"
            yield False, f"Answer {task.id}:"
    yield True, "check()"
