"""`pytest --riskgrader week10 FILE`: one test per automatic task. Without the flag nothing else is imported."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from riskgrader.model.results import Result


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("riskgrader")
    group.addoption("--riskgrader", metavar="ASSIGNMENT", help="check the named files against this one, such as week10")
    group.addoption("--riskgrader-data", metavar="FILE", type=Path, help="Returns.csv, if it is not beside the file")
    group.addoption("--riskgrader-config", metavar="FILE", type=Path, help="riskgrader.toml, if not beside the file")
    group.addoption("--riskgrader-course", metavar="FOLDER", type=Path, help="the instructor's own exercises")


def pytest_configure(config: pytest.Config) -> None:
    if name := config.getoption("riskgrader"):
        from riskgrader.common.errors import UsageError
        from riskgrader.courses.finding import assignment_here

        try:
            assignment_here(name, config.getoption("riskgrader_config"), course=config.getoption("riskgrader_course"))
        except UsageError as error:
            raise pytest.UsageError(str(error)) from error
        config.pluginmanager.register(_Collecting())


class _Collecting:
    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        is_named = parent.session.isinitpath(file_path) or file_path.stem == parent.config.getoption("riskgrader")
        if is_named and file_path.suffix.lower() in (".ipynb", ".qmd", ".py"):
            # In place of pytest's own collector, which would run a .py file in this process.
            outcome.force_result([Work.from_parent(parent, path=file_path)])


class Work(pytest.File):
    _result: "Result | str | None" = None

    def _options(self) -> list[Any]:
        return [self.config.getoption(f"riskgrader{end}") for end in ("", "_data", "_config", "_course")]

    def collect(self) -> Iterator[pytest.Item]:
        from riskgrader.common.errors import UsageError
        from riskgrader.courses.finding import assignment_here

        try:
            name, _, config, course = self._options()
            tasks = assignment_here(name, config, self.path.parent, course=course).tasks
        except UsageError as error:
            raise self.CollectError(str(error)) from error
        return (TaskTest.from_parent(self, name=task.id) for task in tasks if task.is_automatic)

    def result(self) -> "Result | str":
        """The file is checked once, when its first test runs. Text says why it could not be."""
        from riskgrader.common.errors import UsageError
        from riskgrader.selfcheck.saved_file import SelfCheck

        if self._result is None:
            name, data, config, course = self._options()
            try:
                with SelfCheck(name, self.path, data, config, course) as check:
                    self._result = check.result()
            except UsageError as error:
                self._result = str(error).replace("--data", "--riskgrader-data")
        return self._result


class TaskTest(pytest.Item):
    def runtest(self) -> None:
        from riskgrader.reports.text import log_safe, task_as_text

        assert isinstance(self.parent, Work)
        result = self.parent.result()
        if isinstance(result, str) or result.problem:
            pytest.fail(log_safe(result if isinstance(result, str) else result.problem), pytrace=False)
        task = next(task for task in result.tasks if task.id == self.name)
        if task.status == "manual":
            pytest.skip("A person marks it, or it is checked at grading.")
        if task.status != "passed":
            pytest.fail(task_as_text(task), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"task {self.name}"
