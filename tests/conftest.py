import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", UV_PYTHON_DOWNLOADS="never")
if not os.environ.get("RISKGRADER_TEST_INSTALLS"):
    os.environ["UV_OFFLINE"] = "1"

import shutil
import subprocess
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from benchmarks.desk import QUIET_BROWSER
from riskgrader.courses.folder import course_in
from riskgrader.grader import Grader
from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Submission
from riskgrader.runner.stacks import second_python
from riskgrader.runner.worker import Worker
from tests.support import SANDBOX, SIMULATED, assignment_from, sampled

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


# A test that needs any other fixture, such as a worker, a browser or a folder, is not counted as logic.
LIGHT_FIXTURES = {"request", "monkeypatch", "capsys", "no_processes_in_logic"}


def pytest_collection_modifyitems(config, items):
    for item in items:
        if is_logic(item):
            item.add_marker("logic")
    if not config.option.file_or_dir:
        keep_this_turns_sample(config, items)


def is_logic(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    fixtures = set(item.fixturenames) - set(parameters)
    return fixtures <= LIGHT_FIXTURES and not item.get_closest_marker("not_logic")


def keep_this_turns_sample(config, items):
    """A run of the whole suite takes its turn's share of the tests that are marked as sampled."""
    by_share = defaultdict(list)
    for item in items:
        if marker := item.get_closest_marker("sampled"):
            by_share[marker.kwargs["one_in"]].append(item)
    left_out = [item for one_in, every in by_share.items() for item in every if item not in sampled(every, one_in)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def no_processes_in_logic(request):
    """Under `pytest -m logic`, a test fails if it starts a process."""
    with ExitStack() as stack:
        if request.config.option.markexpr == "logic":
            refusal = pytest.fail.Exception("This test starts a process, so mark it `not_logic`.")
            stack.enter_context(mock.patch.object(subprocess.Popen, "__init__", side_effect=refusal))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder with the course's data and code, which may not be redistributed."""
    if not (folder := os.environ.get("RISKGRADER_SHARED")):
        pytest.skip("RISKGRADER_SHARED is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def real_data(shared):
    return shared / "data" / "Returns.csv"


@pytest.fixture(scope="session")
def second_stack():
    if isinstance(why := second_python(), str) and not os.environ.get("RISKGRADER_TEST_INSTALLS"):
        pytest.skip(f"it installs packages: {why}")


@pytest.fixture(scope="session")
def worker():
    with Worker(SANDBOX) as made:
        yield made


@pytest.fixture(scope="session")
def grader():
    @cache
    def grader(week="week10", data=SIMULATED, settings="", seed=0, course=None):
        return Grader(assignment_from(week, settings, course_in(course)), data, seed)

    return grader


@pytest.fixture(scope="session")
def grade(grader, worker):
    """Grades a solution or some text, and gives the result with its tasks by id."""

    def grade(work, name="work.py", beside=None, only=(), **options):
        text = work if isinstance(work, str) else work.text(Path(name).suffix)
        options.setdefault("week", getattr(work, "week", "week10"))
        submission = Submission(read_document(name, text.encode()), beside or {})
        result = grader(**options).grade(submission, worker, "student", only)
        return result, {task.id: task for task in result.tasks}

    return grade


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def pretend(tmp_path):
    from tests.cohort.pretend import PretendClass

    with closing(PretendClass(tmp_path)) as made:
        yield made
