"""Times the desk in a real browser: from the key that moves on until the next answer has been painted.

python -m benchmarks.desk --data Returns.csv
"""

import argparse
import contextlib
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
_TIMED_KEY = """key => new Promise(done => {
  const began = performance.now();
  new MutationObserver((_, watcher) => {
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.querySelector("#screen"), {childList: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


@contextlib.contextmanager
def desk_on(folder, *options):
    """The running desk's process, and its address."""
    command = [sys.executable, "-m", "riskgrader", "review", folder, "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def main():
    from playwright.sync_api import sync_playwright

    from benchmarks import records

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--size", type=int, default=1000)
    options, draw = parser.parse_args(), random.Random(0)
    words = (Path(__file__).parents[1] / "docs" / "marking.md").read_text("utf-8").replace("|", "").split()

    def with_own_words(*arguments, graded=records.graded_once):
        for result in graded(*arguments):
            for task in (task for task in result.tasks if task.written):
                task.written.text = " ".join(draw.choices(words, k=60))
            yield result

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        with mock.patch.object(records, "graded_once", with_own_words):
            records.make_class(Path(scratch), options.size, options.data)
        began = time.perf_counter()
        with desk_on(Path(scratch, "out")) as (_, address):
            print(f"Started in {time.perf_counter() - began:.1f} s")
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER).new_page()
            page.goto(address.replace("/?", "/mark/10.ex4?as=A&"))
            times = [[page.evaluate(_TIMED_KEY, key) for key in ("2", "Enter")] for _ in range(200)]
            for name, taken in zip(("Giving a mark", "The next answer"), zip(*times, strict=True), strict=True):
                print(f"{name}: median {statistics.median(taken):.0f} ms, slowest {max(taken):.0f} ms")


if __name__ == "__main__":
    main()
