import nbformat
import pandas as pd
import pytest

from riskgrader import check
from tests.support import FUNCTIONS, LEAKY, SIMULATED, write_files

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
OPENING = "import random, matplotlib.pyplot as plt\ncalls, log = 0, []\nfrom riskgrader import check"


def test_check_in_a_real_kernel(tmp_path):
    write_files(tmp_path, {"Returns.csv": SIMULATED.read_bytes(), "exercises.py": "1 / 0", "checks.py": "1 / 0"})
    function = FUNCTIONS.only("10.8").edited(("10.8", "    return np.where", MEDDLING)).text()
    cells = [
        f"{LEAKY.text()}\n{function}\n{OPENING}",
        'check("10.4")',
        f'plt.plot([1, 2])\n_before = {STATE}\ncheck("week10")\nassert {STATE} == _before\nplt.close()',
        'check("10.44")',
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    pytest.importorskip("nbclient").NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    (one,), (whole,), (typo,) = (cell.outputs for cell in notebook.cells[1:])
    assert "<svg" in one.data["text/html"] and "look-ahead" in one.data["text/plain"]
    assert "saved file" in " ".join(one.data["text/plain"].split())
    assert "10.8   passed" in whole.data["text/plain"] and "10.7   not checked" in whole.data["text/plain"]
    assert "not a task of week10" in typo.text


def test_check_in_a_plain_console(capsys):
    exec(
        f"{LEAKY.text()}\nfrom riskgrader import check\ncheck('10.2', data={str(SIMULATED)!r})".replace(
            '"Returns.csv"', repr(str(SIMULATED))
        ),
        {},
    )
    assert "10.2   passed" in capsys.readouterr().out


def test_returns_passed_in_place_of_a_path_get_a_message(capsys):
    check("10.2", data=pd.DataFrame({"MCD": [0.01]}))
    assert "path of the file" in capsys.readouterr().out
