"""Classes for timing: the labelled submissions, which are all different, or those in a folder."""

import re
from pathlib import Path

from benchmarks.work import as_file
from riskgrader.runner.documents import SUFFIXES, read_document

SUBMISSIONS = Path(__file__).parents[1] / "tests" / "submissions"


def distinct_work(week, folder=None):
    files = folder.iterdir() if folder else SUBMISSIONS.glob(f"*/{week}/*")
    return sorted(file for file in files if file.suffix in SUFFIXES)


def cells_of(file):
    """Its code, made so that Jupyter and plain Python can run it here too."""
    document = read_document(file.name, file.read_bytes())
    has_cells = document.cells[0].number is not None
    cells = [cell.source for cell in document.cells] if has_cells else re.split(r"(?m)^# ?%%.*", document.code)
    cells = [re.sub(r"""r?(["'])[^"'\n]*?(\w+\.csv)\1""", r'"\2"', cell) for cell in cells]
    cells = [re.sub(r"(?m)from riskgrader import .*", "check = hint = lambda *_, **__: None", cell) for cell in cells]
    return [re.sub(r"(?m)^\s*([%!]|pip |os\.chdir).*", "", cell) for cell in cells]


def write_class(folder, files, suffix=None):
    """As they were handed in, or with a `suffix`, converted for a peer."""
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        content = as_file(cells_of(file), suffix).encode() if suffix else file.read_bytes()
        (folder / f"{number:04}{file.stem}{suffix or file.suffix}").write_bytes(content)
    return folder
