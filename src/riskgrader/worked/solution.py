"""A worked solution: what it says, and, once it has been run, how its steps feed each other."""

import ast
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.datafiles import Files
from riskgrader.runner.documents import read_document
from riskgrader.worked.annotations import Marked, marked_answers, own_ideas
from riskgrader.worked.editing import Edit, Idea
from riskgrader.worked.flow import Variable, learn
from riskgrader.worked.mistakes import ideas_at
from riskgrader.worked.room import RANDOM, Room
from riskgrader.worked.sheet import read_sheet
from riskgrader.worked.site import Site
from riskgrader.worked.statements import statements_of
from riskgrader.worked.steps import Scenario, Steps


class Solution:
    def __init__(self, path: Path, content: bytes, data: Mapping[str, bytes]) -> None:
        """Nothing is run until its data or its steps are asked for."""
        self.path, self.data = path, data
        try:
            self.document = read_document(path.name, content)
            self.sheet = read_sheet(self.document)
            self.statements = statements_of(self.document, self.sheet)
            self.marked, self.remarks = marked_answers(self.document, self.statements)
            self.own_ideas = own_ideas(self.document, self.statements)
        except (UsageError, UngradableError) as error:
            raise self.error(str(error)) from error
        self.sites = lru_cache(maxsize=None)(self._sites)
        self.ideas = lru_cache(maxsize=None)(self._ideas)

    def error(self, message: str) -> UsageError:
        return UsageError(f"{self.path}{', ' if message.startswith(('cell', 'line')) else ': '}{message}")

    @property
    def market(self) -> Files:
        return self._run[0]

    @property
    def steps(self) -> Steps:
        return self._run[1]

    @cached_property
    def _run(self) -> tuple[Files, Steps]:
        clean = Files.read(self.data)
        try:
            return self._run_on(clean)
        except UsageError:
            if not clean.files_as_saved:
                raise
            return self._run_on(Files(clean.tables, is_clean=False))  # It is written for the files as they are saved.

    def _run_on(self, market: Files) -> tuple[Files, Steps]:
        room = Room(self.path.parent)
        functions = [(each.statement.number, each.name) for each in self.marked if each.is_a_function]
        try:
            return market, Steps(self.statements, learn(self.statements, functions, room, market), room)
        except UsageError as error:
            raise self.error(str(error)) from error

    def variable(self, marked: Marked) -> Variable:
        """As it stands when its question ends, since it may be filled in after it is marked."""
        number, outputs = marked.statement.number, self.steps.flow.outputs
        again = [each.statement.number for each in self.marked if (each.name, each.row) == (marked.name, marked.row)]
        end = min((other for other in again if other > number), default=len(self.statements))
        for later in (each for each in self.statements[number + 1 : end] if each.task == marked.statement.task):
            if marked.name in outputs[later.number]:
                if marked.name in later.stores:  # It is given a new value, and not filled in.
                    break
                number = later.number
        return number, marked.name

    def values_before(self, number: int) -> dict[str, Any]:
        known = sorted(self.steps.flow.known[number].values())
        computed = (each for each in known if each[1] != RANDOM and each[0] not in self.steps.flow.drawing)
        return {name: self.steps.value((at, name), Scenario(self.market)) for at, name in computed}

    def _sites(self, number: int) -> list[Site]:
        statement, values = self.statements[number], lru_cache(maxsize=1)(lambda: self.values_before(number))
        columns = [[table.saved.names[at] for at in table.numbers] for table in self.market.tables.values()]
        return [Site(statement, node, values, columns) for node in statement.nodes]

    def _ideas(self, number: int) -> list[tuple[Edit, Idea]]:
        is_an_import = isinstance(self.statements[number].node, ast.Import | ast.ImportFrom)
        return [] if is_an_import else ideas_at(self.sites(number))
