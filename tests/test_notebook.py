import sys
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest

from benchmarks.work import as_file
from riskgrader import check
from riskgrader.courses.folder import course_in
from riskgrader.hosting.starters import new_course, starter
from riskgrader.notebook.session import typed_names, work_in_hand
from tests.support import FUNCTIONS, LEAKY, SIMULATED, assignment_from, write_files

MEDDLING = """    global calls
    calls += 1
    log.append(np.random.rand())
    plt.plot([1])
    plt.show()
    return np.where"""
STATE = """(
    sorted(name for name in globals() if name[0] != "_"), calls, list(log),
    np.random.get_state()[2], random.getstate(), plt.get_fignums(), len(plt.gca().lines),
)"""
OPENING = "import random, matplotlib.pyplot as plt\ncalls, log = 0, []\nfrom riskgrader import check, hint"


def test_check_in_a_real_kernel(tmp_path):
    write_files(tmp_path, {"Returns.csv": SIMULATED.read_bytes(), "exercises.py": "1 / 0", "checks.py": "1 / 0"})
    function = FUNCTIONS.only("10.8").edited(("10.8", "    return np.where", MEDDLING)).text()
    cells = [
        f"{LEAKY.text()}\n{function}\n{OPENING}",
        'check("10.4")',
        f'plt.plot([1, 2])\n_before = {STATE}\ncheck("week10")\nassert {STATE} == _before\nplt.close()',
        'check("10.44")',
        'hint("10.5")\nhint("10.5")',
        "y = pd.Series(y.tolist(), y.index)\nVaR['HS'] = VaR['HS'].shift(1)\ncheck('10.4', full=True)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    pytest.importorskip("nbclient").NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    (one,), (whole,), (typo,), hints, full = (cell.outputs for cell in notebook.cells[1:])
    assert "<svg" in one.data["text/html"] and "look-ahead" in one.data["text/plain"]
    text, page = whole.data["text/plain"], whole.data["text/html"]
    assert "Violations (unconfirmed)" in text and "10.7   not checked" in text and "check(full=True)" in text
    assert (
        "10.4 Historical" in page.partition("<details")[0]
        and "10.5" not in page.partition("Next:")[2].partition("<details")[0]
    )
    assert [each.data["text/html"].count("<li") for each in hints] == [1, 2]
    assert "10.4   passed" in full[-1].data["text/plain"] and "nconfirmed" not in full[-1].data["text/plain"]
    assert "not a task of week10" in typo.text


@pytest.mark.not_logic
def test_check_in_a_plain_console(capsys):
    exec(
        f"{LEAKY.text()}\nfrom riskgrader import check\ncheck('10.2', data={str(SIMULATED)!r})".replace(
            '"Returns.csv"', repr(str(SIMULATED))
        ),
        {},
    )
    assert "10.2   passed" in capsys.readouterr().out


def test_the_full_check_takes_colabs_notebook_or_the_saved_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"mine.py": "x = 1\n"}))
    monkeypatch.setenv("JPY_SESSION_NAME", "elsewhere/mine.py")
    saved, unsaved = (work_in_hand({"_ih": ["", code, "check()"]}, "week10") for code in ("x = 1", "x = 2"))
    assert (saved.file.name, saved.note) == ("mine.py", "") and "Save" in unsaved.note
    colab = SimpleNamespace(_message=SimpleNamespace(blocking_request=lambda *_, **__: {"ipynb": {"cells": []}}))
    monkeypatch.setitem(sys.modules, "google", SimpleNamespace(colab=colab))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    assert work_in_hand({}, "week10").content == b'{"cells": []}'


def test_a_kernel_that_does_not_name_its_notebook_finds_it_by_its_code(tmp_path, monkeypatch):
    notebooks = {f"{name}.ipynb": as_file([code], ".ipynb") for name, code in (("mine", "x = 1"), ("old", "x = 0"))}
    monkeypatch.chdir(write_files(tmp_path, notebooks))
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    saved, unsaved = (work_in_hand({"_ih": ["", code, "check()"]}, "week10") for code in ("x = 1", "x = 2"))
    assert (saved.file.name, saved.content) == ("mine.ipynb", None) and "was not found" in unsaved.note


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("a = 0.99\nb = a\nprint(a)", {"a", "b"}),
        ("a = pd.DataFrame({'AIC': [1.5]}).T", {"a"}),
        ("a = 0\nfor r in y:\n    a += r < 0", set()),
        ("a = {'HS': 0}\na['HS'] = y.sum()", set()),
        ("a = [0]\na.append(y.sum())", set()),
        ("a = np.zeros(3)\nb = pd.read_csv('x', header=0)", set()),
    ],
)
def test_only_what_is_plainly_typed_is_called_so(code, typed):
    assert typed_names([code]) == typed


def test_every_task_has_hints_and_coursework_can_too(tmp_path):
    assert all(len(task.hints) > 1 for week in ("week06", "week10") for task in assignment_from(week).tasks)
    new_course(tmp_path)
    assignment = assignment_from("coursework", "", course_in(tmp_path))
    assert "the first day has none" in assignment.tasks[0].hints[0] and "first day" not in starter(assignment, "py")


def test_returns_passed_in_place_of_a_path_get_a_message(capsys):
    check("10.2", data=pd.DataFrame({"MCD": [0.01]}))
    assert "path of the file" in capsys.readouterr().out
