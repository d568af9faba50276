"""Students' habits cost nothing, and a cell that goes wrong costs only what depends on it."""

import pytest

from benchmarks.work import as_file
from tests.support import FUNCTIONS, PANDAS, RIGHT, kinds, said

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
    "y.to_csv('/Users/student/out.csv')\ny.to_csv('Returns.csv')\nassert len(pd.read_csv('Returns.csv').columns) == 9",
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
def test_a_habit_does_not_stop_its_cell(habit, grade):
    result, tasks = grade(as_file([SETUP, f"{habit}\n{HS}"], ".ipynb"), "work.ipynb")
    assert tasks["10.4"].status == "passed", result.notes
    assert not result.attention


@pytest.mark.parametrize(("mishap", "words"), MISHAPS.items())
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
    assert all(task.status == "error" and "MDC" in said(task) for task in result.tasks if "ex" not in task.id)
    assert tasks["10.ex1"].status == "missing"


def test_a_syntax_error_in_a_script_spoils_one_statement(grade):
    result, tasks = grade(f"{SETUP}\nprint('unclosed\n{HS}\n")
    assert tasks["10.4"].status == "passed" and "SyntaxError" in result.notes[0]


def test_a_helper_module_can_be_imported_and_its_asserts_go_on(grade):
    helper = b"def hs(y):\n    assert False\n    return -y.rolling(1000).quantile(0.01, interpolation='lower').shift()"
    result, tasks = grade(f"{SETUP}\nfrom checks import hs\nVaR['HS'] = hs(y)", beside={"checks.py": helper})
    assert tasks["10.4"].status == "passed" and "assertion failed" in result.notes[0]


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
