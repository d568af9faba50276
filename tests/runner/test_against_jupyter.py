"""The same cells, run by a real Jupyter kernel and by the kit, leave the same values."""

import os
import pickle
import re
import shutil

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from benchmarks.work import as_file
from riskgrader.runner.documents import read_document
from riskgrader.runner.execution import Budget, DataFiles, Execution
from riskgrader.runner.plain import Column, decode
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.requests import Limits
from tests.support import ROOT, SIMULATED, linux_only

HABITS = [
    "%pylab inline\nimport pandas as pd",
    "y = pd.read_csv('Returns.csv', index_col='date', parse_dates=True)['MCD'].dropna()\nlow = amin(y.values)",
    "%%capture out\nprint('two words')\ncaught = y.std()",
    "printed = len(out.stdout.split())",
    "%%time\ntimed = y.mean()",
    "doubled = %time 2 * y\nloops = %timeit -o -n 1 -r 1 y.sum()\nloops = loops.loops",
    "%%writefile helper.py\ndef tail(s):\n    assert len(s) > 5\n    return s.tail(5).sum()\nconstant = 3.5",
    "%run helper.py\ntry:\n    short = tail(y[:2])\nexcept AssertionError:\n    short = constant",
    "pwd",
    "%env LEVEL=7\nimport os\nlevel = int(os.environ['LEVEL'])",
    "gone = 1\n%reset_selective -f gone\nis_gone = float('gone' not in globals())",
    "y.head(3).to_csv('returns.csv')\nrows = len(pd.read_csv('returns.csv'))",
    "plot(y.values)\nsavefig('y.png', dpi=20)\nchannels = imread('y.png').shape[2]",
    "import multiprocessing as mp\nrow = np.array([3.0, 1.0])\n"
    "with mp.Pool(1) as pool:\n    pool.map(np.ndarray.sort, [row])",
    "before = 1\n1 / 0\nbefore = 2",
    "import asyncio\nawaited = await asyncio.sleep(0, 4)",
    "from tqdm.auto import tqdm\nsteps = sum([k for k in tqdm(range(5))])",
]
SAMPLES = sorted([*(ROOT / "examples").glob("week*/*.*"), *(ROOT / "tests" / "submissions").glob("labelled/*/*.*")])
SAMPLES = SAMPLES if os.environ.get("RISKGRADER_TEST_ALL") else SAMPLES[::20]
DUMP = """
import pickle as _pickle
from riskgrader.runner.child.encode import Encoder as _Encoder, is_data as _is_data
_own = {n: v for n, v in globals().items() if n[0] != "_" and n not in ("In", "Out") and _is_data(v)}
with open(FILE, "wb") as _file:
    _pickle.dump({n: _Encoder().encode(v) for n, v in _own.items()}, _file)
"""


def are_equal(first, second):
    if isinstance(first, dict):
        return (
            isinstance(second, dict)
            and first.keys() == second.keys()
            and all(map(are_equal, first.values(), second.values()))
        )
    if isinstance(first, list):
        return isinstance(second, list) and len(first) == len(second) and all(map(are_equal, first, second))
    if isinstance(first, Column | float):
        mine, theirs = (getattr(value, "values", value) for value in (first, second))
        return type(first) is type(second) and np.array_equal(mine, theirs, equal_nan=True)
    return first == second


def differences(cells, worker, folder):
    """How many variables were compared, and those that differ."""
    shutil.copy(SIMULATED, folder / "Returns.csv")
    dump = DUMP.replace("FILE", repr(str(folder / "values")))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [*cells, dump])))
    NotebookClient(notebook, allow_errors=True, timeout=120, resources={"metadata": {"path": folder}}).execute()
    document = read_document("work.ipynb", as_file(cells, ".ipynb").encode())
    program, theirs = Program(document), pickle.loads((folder / "values").read_bytes())
    names = tuple(sorted(program.stored_names & theirs.keys()))
    execution = Execution(
        worker,
        Submission(document),
        program,
        DataFiles({"Returns.csv": SIMULATED.read_bytes()}),
        names,
        Budget(Limits()),
    )
    execution.close()
    return len(names), {name for name in names if not are_equal(decode(theirs[name]), execution.run.last(name))}


@linux_only
def test_notebook_habits_leave_the_same_values(worker, tmp_path):
    assert differences(HABITS, worker, tmp_path) == (16, set())


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: f"{file.parent.name}-{file.name}")
def test_a_sample_submission_leaves_the_same_values(file, worker, tmp_path):
    document = read_document(file.name, file.read_bytes())
    if any(word in document.code for word in ("C:", "/Users/", "/content/", "input(", "while True", "pip ", "http")):
        pytest.skip("a kernel cannot run it here")
    cells = [step.source for step in Program(document).steps]
    clocks = {name for cell in cells for name in re.findall(r"(\w+) *=.*(?:time\(\)|perf_counter)", cell)}
    assert differences(cells, worker, tmp_path)[1] <= clocks
