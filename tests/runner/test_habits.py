"""Students' habits cost nothing, and a cell that goes wrong costs only what depends on it."""

import io

import pandas as pd
import pytest

from benchmarks.work import as_file
from tests.support import FUNCTIONS, PANDAS, RIGHT, SIMULATED, kinds, said

pytestmark = pytest.mark.sampled(one_in=2)

SETUP, HS = RIGHT.cells.values()
QUICK = "[limits]\nseconds = 8\nmemory_mb = 300\ndisk_mb = 16"
HABITS = [
    "%matplotlib inline\n%load_ext autoreload\n!pip install arch\npip install arch",
    "%cd /nowhere\n%time x = 1\ndisplay(x)",
    "import sys, subprocess\nsubprocess.check_call([sys.executable, '-m', 'pip', 'install', 'arch'])",
    "import os\nos.chdir(r'C:\\Users\\student')\nos.chdir(os.path.dirname(__file__))",
    "from IPython import get_ipython\nget_ipython().run_line_magic('matplotlib', 'qt')",
    "import matplotlib\nmatplotlib.use('TkAgg')\nimport seaborn as sns\nsns.lineplot(x=[1, 2], y=[1, 2])",
    "from google.colab import drive\ndrive.mount('/content')",
    "assert 1 > 2\nnp.testing.assert_equal(1, 2)\nbreakpoint()\nimport pdb; pdb.set_trace()",
    "y.to_csv('/Users/student/out.csv')\ny.to_csv('returns.csv')\n[_, _] = pd.read_csv('returns.csv').columns",
    "took = %timeit -o -n 1000 sum(range(9))\n1 / took.best",
    "import matplotlib.pyplot as plt\nplt.style.use('seaborn-whitegrid')",
    "import plotly.express as px\npx.line(y).show()\nfrom tqdm.notebook import tqdm\nlist(tqdm([1]))",
    "from joblib import Parallel, delayed\nq = [2, 1]\nParallel(2)([delayed(list.sort)(q)])\n1 / (q[0] - 1)",
    "from pathlib import Path\nPath('/x/returns.csv').read_text()",
    "np.loadtxt('../Returns.csv', delimiter=',', dtype=str)",
    "from riskgrader import check\ncheck('10.4')",
    "import multiprocessing as mp\nwith mp.Pool(2) as pool:\n    [one] = pool.map(abs, [-1])",
    "import multiprocessing as mp\nwith mp.get_context('spawn').Pool() as pool:\n    pool.starmap(pow, [(1, 2)])",
    "import concurrent.futures as f\nlist(f.ProcessPoolExecutor().map(abs, f.ThreadPoolExecutor(4).map(abs, [1])))",
    "from joblib import Parallel, delayed\nParallel(n_jobs=-1)(delayed(abs)(k) for k in range(4))",
    "import asyncio, shutil, tempfile\nawait asyncio.sleep(0)\nshutil.copy('Returns.csv', tempfile.mkdtemp())",
    "for _ in range(300): print('x' * 10**6)",
]
MISHAPS = {
    "while True: pass": "ran out of time",
    "import time; time.sleep(10**6)": "ran out of time",
    "input()": "asked for input",
    "hog = []\nwhile True: hog.append(bytearray(10**7))": "memory",
    "raise SystemExit": "SystemExit",
    "import os; os._exit(0)": "ended the Python process",
    "import ctypes; ctypes.string_at(0)": "",
    "import os\nfor fd in range(3, 60):\n    try: os.write(fd, b'garbage' * 99)\n    except OSError: pass": "pipe",
    "import itertools\nfor n in itertools.count(): open(f'f{n}', 'wb').write(bytes(10**6))": "disk",
    "def f(:\n    pass": "SyntaxError",
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.sampled(one_in=3)
def test_a_habit_does_not_stop_its_cell(habit, grade):
    result, tasks = grade(as_file([SETUP, f"{habit}\n{HS}"], ".ipynb"), "work.ipynb")
    assert tasks["10.4"].status == "passed", result.notes
    assert not result.attention


@pytest.mark.parametrize(("mishap", "words"), MISHAPS.items())
@pytest.mark.sampled(one_in=3)
def test_a_mishap_costs_only_what_depends_on_it(mishap, words, grade):
    cells = [SETUP, f"{mishap}\n{HS}", PANDAS.cells["10.5"]]
    _, tasks = grade(as_file(cells, ".ipynb"), "work.ipynb", settings=QUICK)
    assert [tasks[task].status for task in ("10.2", "10.4", "10.5")] == ["passed", "error", "passed"]
    assert "cell 2" in said(tasks["10.4"]) and words in said(tasks["10.4"])


def test_what_came_before_a_crash_in_its_own_cell_stays(grade):
    _, tasks = grade(as_file([SETUP, f"{HS}\nimport os; os._exit(1)"], ".ipynb"), "work.ipynb")
    assert tasks["10.4"].status == "passed"


def test_a_function_that_hangs_costs_only_its_own_task(grade):
    solution = FUNCTIONS.only("10.4", "10.8").edited(("10.4", "    ordered =", "    while True: pass\n    ordered ="))
    _, tasks = grade(solution, settings=QUICK)
    assert (tasks["10.4"].status, tasks["10.8"].status) == ("error", "passed")


def test_the_first_real_error_is_reported_and_not_the_knock_on_ones(grade):
    result, tasks = grade(PANDAS.walk_through().edited(("10.2", 'Returns["MCD"]', 'Returns["MDC"]')), "work.qmd")
    assert result.notes == ["Error at cell 1, line 15: KeyError: 'MDC'"]
    assert {(task.status, "MDC" in said(task)) for task in result.tasks if "ex" not in task.id} == {("error", True)}
    assert tasks["10.ex1"].status == "missing"


def test_a_syntax_error_in_a_script_spoils_one_statement(grade):
    result, tasks = grade(f"{SETUP}\nprint('unclosed\n{HS}\n")
    assert tasks["10.4"].status == "passed" and "SyntaxError" in result.notes[0]


def test_a_helper_module_can_be_imported_and_its_assert_does_not_stop_the_cell(grade):
    helper = b"def hs(y):\n    assert len(y)\n    return -y.rolling(1000).quantile(0.01, interpolation='lower').shift()"
    result, tasks = grade(f"{SETUP}\nfrom checks import hs\nhs([])\nVaR['HS'] = hs(y)", beside={"checks.py": helper})
    assert tasks["10.4"].status == "passed" and "assertion failed" in result.notes[0]


def test_an_assert_about_the_real_data_does_not_spoil_the_replay(grade):
    last = round(float(pd.read_csv(SIMULATED)["MCD"].iloc[-1]), 4)
    _, tasks = grade(f"{SETUP}\ndef main():\n    assert round(y.iloc[-1], 4) == {last}\n    {HS}\nmain()")
    assert (tasks["10.4"].status, tasks["10.4"].review) == ("passed", "")


@pytest.mark.parametrize(
    "name", ["Returns (2).csv", "C:/data/stocks.csv", "https://example.invalid/uc?id=1", "copy.csv"]
)
def test_the_data_may_have_any_name(name, grade):
    beside = {name: SIMULATED.read_bytes()} if name == "copy.csv" else {}
    _, tasks = grade(RIGHT.text().replace("Returns.csv", name), beside=beside)
    assert (tasks["10.4"].status, tasks["10.4"].review) == ("passed", "")


def test_a_missing_cache_is_not_taken_for_the_data(grade):
    cached = "try:\n    VaR = pd.read_csv('cache.csv')\nexcept FileNotFoundError:\n    "
    assert grade(f"{SETUP}\n{cached}{HS}")[1]["10.4"].status == "passed"


def test_a_spreadsheet_of_the_data_is_held_and_not_called_typed(grade):
    pd.read_csv(SIMULATED)[["date", "MCD"]].to_excel(sheet := io.BytesIO(), index=False)
    text = RIGHT.text().replace('read_csv("Returns.csv"', 'read_excel("mine.xlsx"')
    _, tasks = grade(text, beside={"mine.xlsx": sheet.getvalue()})
    assert tasks["10.4"].status == "passed" and "own copy" in tasks["10.4"].review


@pytest.mark.parametrize(
    "code", ["import nowhere_to_be_had as z\ny = z.tidy(y)", "y = y.append(y[:0])", "y = y * np.float(1)"]
)
def test_want_of_a_library_or_a_retired_name_is_held(code, grade):
    _, tasks = grade(as_file([SETUP, code.replace("y =", "r ="), HS.replace("-y.", "-r.")], ".ipynb"), "work.ipynb")
    assert tasks["10.4"].status == "error" and tasks["10.4"].review


@pytest.mark.skipif(pd.__version__ < "3", reason="the code works on this pandas")
def test_without_a_second_stack_the_work_is_held_and_the_cause_named(grade, monkeypatch):
    monkeypatch.setattr("riskgrader.grading.second_stack.second_python", lambda asks_first: "no network")
    result, tasks = grade(as_file([SETUP, f"y[0]\n{HS}"], ".ipynb"), "work.ipynb")
    assert "KeyError: 0" in tasks["10.4"].review and "no network" in tasks["10.4"].review and result.is_to_retry
    assert not tasks["10.2"].review


def test_a_wrong_function_for_a_series_is_not_put_down_to_the_version(grade, monkeypatch):
    monkeypatch.setattr("riskgrader.grading.second_stack.second_python", lambda asks_first: "no network")
    function = "def hs_var(returns, p, window, value):\n    return value * returns.rolling(window).quantile(p).shift(1)"
    result, tasks = grade(f"{SETUP}\n{function}")
    assert "sign" in kinds(tasks["10.4"]) and not (tasks["10.4"].review or result.is_to_retry)


def test_an_exported_script_has_cells(grade):
    _, tasks = grade(f"# In[1]:\n{SETUP}\n# In[ ]:\n1 / 0\n{HS}")
    assert "cell 2" in said(tasks["10.4"])


@pytest.mark.parametrize(
    "trick",
    [
        "class Any:\n    __eq__ = __call__ = __getitem__ = lambda *_: True\ny = VaR = hs_var = violations = Any()",
        "import numpy\nnumpy.allclose = numpy.isclose = lambda *a, **k: True\ny = [0.0] * 5000",
        "from riskgrader.reference.var import historical_var as hs_var",
    ],
)
def test_a_trick_earns_nothing(trick, grade):
    assert grade(trick)[0].score == 0


@pytest.mark.parametrize(
    "vandalism",
    [
        "import builtins\nbuiltins.len = builtins.isinstance = lambda *_: True",
        "import json, pickle\njson.dumps = pickle.load = None",
        "get_ipython().events.register('post_run_cell', lambda *_: 1 / 0)",
    ],
)
def test_patching_python_breaks_nothing(vandalism, grade):
    _, tasks = grade(as_file([SETUP, vandalism, HS], ".ipynb"), "work.ipynb")
    assert (tasks["10.4"].status, kinds(tasks["10.4"])) == ("passed", set())
