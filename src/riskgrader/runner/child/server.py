"""Runs statements and calls functions as the grader asks, and replies with plain data."""

import asyncio
import builtins
import inspect
import marshal
import os
import re
import sys
import tempfile
import threading
import traceback
import types
import warnings
from os import _exit
from pickle import Unpickler
from typing import Any

from arch.univariate.base import ARCHModel

from riskgrader.runner import requests as request_types
from riskgrader.runner.child.confine import Confinement
from riskgrader.runner.child.encode import Encoder, is_data
from riskgrader.runner.child.figures import Canvas
from riskgrader.runner.child.habits import prepare_for
from riskgrader.runner.child.paths import Paths
from riskgrader.runner.child.shell import Shell
from riskgrader.runner.child.sightings import Sightings
from riskgrader.runner.child.versions import may_be_the_version, watch_warnings
from riskgrader.runner.optima import Optimum, Problem, fit_by
from riskgrader.runner.plain import Sender
from riskgrader.runner.requests import MARKS, Call, RunStep, Start, cell_of, function_key
from riskgrader.runner.watching import SEE

_MOST_WARNINGS = 5
_MOST_NAMES = 200


class _Requests(Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # Students' code sees a `riskgrader` with nothing in it, so our own classes cannot be imported by name.
        return getattr(request_types, name) if module == request_types.__name__ else super().find_class(module, name)


def serve(request_pipe: int, reply_pipe: int, confinement: Confinement, shell: Shell) -> None:
    requests, send = os.fdopen(request_pipe, "rb"), Sender(os.fdopen(reply_pipe, "wb")).send

    def solve(problem: Problem) -> Optimum:
        if threading.current_thread() is not threading.main_thread():  # The pipe has one user.
            return {}
        send({"solve": problem.model_dump()})
        optimum: Optimum = _Requests(requests).load()
        return optimum

    start: Start = _Requests(requests).load()
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if sys.platform == "linux":
        _close_all_but(request_pipe, reply_pipe, nowhere)
    os.chdir(start.folder / "work")
    confinement.apply(start)
    notebook = _Notebook(start, shell, send, solve)
    os.dup2(nowhere, 2)  # Until here, a failure is the kit's and its message is wanted.
    send({"pid": os.getpid()})
    try:
        while request := _Requests(requests).load():
            send(notebook.call(request) if isinstance(request, Call) else notebook.run(request))
    finally:
        _exit(1)


def _close_all_but(*kept: int) -> None:
    # Pointed at nothing, not closed: inherited objects would later close whatever took their numbers.
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, *kept}:
        os.dup2(0, descriptor)


class _Notebook:
    def __init__(self, start: Start, shell: Shell, send: Any, solve: Any) -> None:
        work = start.folder / "work"
        self._shell, self._namespace = shell, shell.user_ns
        self._namespace["__file__"] = sys.argv[0] = str(work / start.file_name)
        del sys.argv[1:]
        tempfile.tempdir = str(work)
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(work)))
        warnings.simplefilter("ignore")
        self._paths = Paths(start)
        self._paths.redirect()
        watch_warnings(self._note_warning)
        prepare_for(start)
        self._encoder = Encoder()
        self._sightings = Sightings(self._encoder)
        see = self._sightings.see
        self._canvas = Canvas(self._sightings.see_drawn, start.wants_pictures, "plotly" in start.code)
        if MARKS in start.watched:
            self._canvas.report_marks(self._sightings.see_mark)
        ARCHModel.fit = lambda *args, **options: self._sightings.see_fit(fit_by(solve, *args, **options))  # type: ignore[method-assign]
        vars(builtins).update({SEE: see, "get_ipython": shell.get_ipython})
        self._builtins, self._restore_builtins = dict(vars(builtins)), vars(builtins).update
        self._send, self._watched = send, start.watched
        self._functions: dict[str, Any] = {}
        self._globals_when_defined: dict[str, dict[str, Any]] = {}
        self._sent: dict[str, Any] = {}
        self._identities: dict[str, int] = {}
        self._warnings: dict[str, dict[str, Any]] = {}
        self._statement = -1
        self._unimported: set[str] = set()

    def run(self, step: RunStep) -> dict[str, Any]:
        errors, asserts, sightings, out_of_memory = [], [], [], False
        self._sightings.take()
        self._sightings.is_on = True
        known = dict(self._functions)
        for self._statement, content in step.statements:
            if self._statement != step.statements[0][0]:  # The grader knows which comes first.
                self._send(self._statement)
            code = marshal.loads(content)
            _, error = self._attempt(self._execute, code, step.only_line)
            self._functions |= {name: held for name in self._watched if callable(held := self._namespace.get(name))}
            sightings += [[self._statement, *seen] for seen in self._sightings.take()]
            if isinstance(error, MemoryError):
                self._namespace.clear()
                out_of_memory = True
                break
            if isinstance(error, AssertionError):
                asserts.append(self._describe(error))
            elif error is not None:
                stops = step.stop_at_error and not self._is_missing_library(error, code)
                errors.append({**self._describe(error), "stopped_step": stops})
                if stops:
                    break
        self._shell.until_cell_ends.close()
        for name in (name for name, function in self._functions.items() if function is not known.get(name)):
            self._globals_when_defined[name] = dict(self._namespace)
        self._canvas.finish_step(step.close_figures)
        sightings += [[self._statement, site, -turn, *rest] for site, turn, *rest in self._sightings.take()]
        self._sightings.is_on = False
        return {
            "values": self._changed_values(),
            "sightings": sightings,
            "is_full": self._sightings.is_full,
            "pictures": self._canvas.take_pictures(),
            "errors": errors,
            "asserts": asserts,
            "warnings": list(self._warnings.values()),
            "has_read_data": self._paths.was_data_read,
            "out_of_memory": out_of_memory,
        }

    def call(self, call: Call) -> dict[str, Any]:
        before = list(map(self._encoder.encode, call.arguments))
        final = dict(self._namespace)
        self._namespace.update(self._globals_when_defined.get(call.function, {}) if call.as_defined else {})
        value, error = self._attempt(self._functions.get(call.function), *call.arguments)
        self._namespace.update(final)
        self._canvas.finish_step(close=True)
        after = list(map(self._encoder.encode, call.arguments))
        return {
            "value": self._encoder.encode(value),
            "error": None if error is None else self._describe(error, call.arguments),
            "warnings": list(self._warnings.values()),
            "changed": [at for at in range(len(before)) if before[at] != after[at]],
        }

    def _execute(self, code: types.CodeType, only_line: str) -> None:
        if only_line and (magic := self._shell.as_magic(only_line)):
            code = compile(magic, code.co_filename, "exec")
        is_awaited = code.co_flags & inspect.CO_COROUTINE
        result = eval(code, self._namespace)
        if is_awaited:
            asyncio.run(result)

    def _attempt(self, function: Any, *arguments: Any) -> tuple[Any, BaseException | None]:
        try:
            try:
                return function(*arguments), None
            finally:
                self._restore_builtins(self._builtins)
        except BaseException as error:
            return None, error

    def _is_missing_library(self, error: BaseException, code: types.CodeType) -> bool:
        """A library or plot style that the student has and we lack must not take the rest of its cell with it."""
        if isinstance(error, OSError) and re.search("not a valid package style|in the style library", str(error)):
            return True
        if isinstance(error, ImportError):
            self._unimported.update(code.co_names)
            return True
        return isinstance(error, NameError) and error.name in self._unimported

    def _changed_values(self) -> dict[str, Any]:
        """The tasks' names, and any other that was bound to new data, as by a magic or a helper module."""
        own = {name: held for name, held in self._namespace.items() if self._shell.user_ns_hidden.get(name) is not held}
        data = {name: held for name, held in own.items() if is_data(held) and not name.startswith("_")}
        rebound = [name for name, held in data.items() if id(held) != self._identities.get(name)]
        self._identities = {name: id(held) for name, held in data.items()}
        names = [*self._watched, *([] if self._sightings.is_full else rebound[:_MOST_NAMES])]
        now = {name: self._encoder.encode(self._namespace.get(name)) for name in names}
        now |= {function_key(name): self._encoder.encode(function) for name, function in self._functions.items()}
        changed = {name: wire for name, wire in now.items() if wire != self._sent.get(name)}
        self._sent |= now
        return changed

    def _note_warning(self, text: str) -> None:
        if text not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings[text] = self._located(list(traceback.walk_stack(sys._getframe()))[::-1], text)

    def _describe(self, error: BaseException, arguments: tuple[Any, ...] = ()) -> dict[str, Any]:
        detail, _ = self._attempt(str, error)
        if isinstance(error, EOFError):
            detail = "the code asked for input, and nobody is there to type it"
        text = f"{type(error).__name__}: {str(detail or '').strip()[:250]}".removesuffix(": ")
        is_versioned, _ = self._attempt(may_be_the_version, error, arguments)
        return self._located(list(traceback.walk_tb(error.__traceback__)), text) | {"is_versioned": bool(is_versioned)}

    def _located(self, frames: list[tuple[types.FrameType, int]], text: str) -> dict[str, Any]:
        """The innermost line that is the student's own."""
        own = [(cell, line) for f, line in frames if (cell := cell_of(f.f_code.co_filename)) is not None]
        cell, line = own[-1] if own else (None, None)
        # The folder's name differs from run to run, and the same file must always get the same result.
        text = text.replace(str(tempfile.tempdir), ".")
        return {"statement": self._statement, "cell": cell, "line": line, "text": text}
