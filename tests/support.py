import atexit
import contextlib
import io
import json
import os
import subprocess
import sys
import zipfile
import zlib
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from benchmarks.work import Solution
from riskgrader.assignments import config
from riskgrader.cli.app import app
from riskgrader.cohort import pool
from riskgrader.courses.builtin import COURSE
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.worker import Worker

ROOT = Path(__file__).parents[1]
SIMULATED = ROOT / "examples" / "simulated" / "Returns.csv"
LOOPS, PANDAS, FUNCTIONS = (Solution.load(f"week10_{style}") for style in ("loops", "pandas", "functions"))
PLAIN = Solution.load("week06_plain")
RIGHT = PANDAS.only("10.4")
LEAKY = RIGHT.edited(("10.4", ".shift(1)", ""))
RUNS_ALL = bool(os.environ.get("RISKGRADER_TEST_ALL"))
TURN = int(os.environ.get("RISKGRADER_TEST_TURN", "0"))
KIT = [sys.executable, "-m", "riskgrader"]
SANDBOX = Sandbox.CONFINED if sys.platform == "linux" else Sandbox.NONE
UNLESS_LINUX = [] if sys.platform == "linux" else ["--no-sandbox"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")
installs = pytest.mark.skipif(not os.environ.get("RISKGRADER_TEST_INSTALLS"), reason="it installs packages")


def sampled(cases, one_in):
    """A share of the slow cases, to keep the suite short. CI takes another share whenever the source changes."""
    return list(cases) if RUNS_ALL else list(cases)[TURN % one_in :: one_in]


def run(*arguments, cwd=None, command=KIT, allows_traceback=False, **environment):
    options = {"capture_output": True, "encoding": "utf-8", "cwd": cwd, "timeout": 900}
    done = subprocess.run(
        [*command, *map(str, arguments)], env=os.environ | {"PYTHONUTF8": "1"} | environment, **options
    )
    assert allows_traceback or "Traceback" not in done.stderr, done.stderr
    return done


def grade_class(submissions, out, *options, week="week10", cwd=None, **environment):
    options += ("--jobs", 1) * ("--jobs" not in options)  # A second job costs more to start than a few files save.
    arguments = ["grade", week, submissions, "--data", SIMULATED, "--out", out, *UNLESS_LINUX, *options]
    if environment or options[options.index("--jobs") + 1] != 1:
        done = run(*arguments, cwd=cwd, **environment)
    else:  # In this process, which has the libraries loaded and the reference's answers worked out.
        with contextlib.chdir(cwd or "."), _warm(zlib.crc32(Path(out).name.encode())):
            outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        done = subprocess.CompletedProcess(arguments, outcome.exit_code, outcome.stdout, outcome.stderr)
    assert done.returncode == 0, done.stderr
    return done


@cache
def _lasting_worker():
    atexit.register((worker := Worker(SANDBOX)).close)
    worker.close = lambda: None
    return worker


@contextlib.contextmanager
def _warm(seed):
    """One worker serves every class, and classes in folders with one name have one seed, so that fits are shared."""
    with (
        mock.patch.object(pool.Setup, "worker", lambda _: _lasting_worker()),
        mock.patch.object(pool, "require_confinement"),
        mock.patch("riskgrader.cohort.folder.secrets.randbelow", lambda _: seed % 1000),
    ):
        yield


def results_in(out):
    return {path.stem: json.loads(path.read_text("utf-8")) for path in (out / "results").iterdir()}


def verdicts(result):
    return {t["id"]: (t["status"], t["score"], [f["kind"] for f in t["findings"]]) for t in result["tasks"]}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def kinds(task):
    return {finding.kind for finding in task.findings}


def mistakes(task):
    return {finding.mistake for finding in task.findings if finding.mistake}


def said(task):
    return " ".join(finding.message for finding in task.findings)


def marked_lines(task):
    """The lines of code that its findings point at."""
    lines = dict(zip(task.code_places, task.code.split("\n"), strict=False))
    faults = (finding for finding in task.findings if finding.line and finding.kind != "follow-through")
    return [lines.get((finding.cell, finding.line), "") for finding in faults]


def inaccessible(page):
    from axe_playwright_python.sync_playwright import Axe

    return [(found["id"], found["nodes"][0]["html"][:120]) for found in Axe().run(page).response["violations"]]


def assignment_from(name, settings="", course=COURSE):
    return config.assignment_from(name, settings, course)
