"""Runs process pools in one thread, since confined code cannot start processes. Every route does, so that all agree."""

import concurrent.futures
import functools
import multiprocessing
import multiprocessing.pool
import queue
import threading
from collections.abc import Callable
from copy import deepcopy
from typing import Any


def _on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
    """As in another process, where changing an argument leaves the caller's alone."""
    return lambda *args, **kwargs: function(*deepcopy(args), **deepcopy(kwargs))


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self, max_workers: Any = None, mp_context: Any = None, initializer: Any = None, initargs: Any = (), **_: Any
    ) -> None:
        super().__init__(1, initializer=initializer, initargs=initargs)

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        return super().submit(_on_copies(fn), *args, **kwargs)


def _pool(processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any) -> Any:
    def copying(method: Callable[..., Any]) -> Callable[..., Any]:
        return lambda func, *args, **kwargs: method(_on_copies(func), *args, **kwargs)

    pool = multiprocessing.pool.ThreadPool(1, initializer, initargs)
    for name in ("apply_async", "map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered"):
        setattr(pool, name, copying(getattr(pool, name)))
    return pool


class _Process(threading.Thread):
    exitcode = 0

    def __init__(self, group: None = None, target: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(group, target and _on_copies(target), *args, **kwargs)


def _shared(kind: type) -> type:
    return type(kind.__name__, (kind,), {"__deepcopy__": lambda self, _: self})


_Queue, _Lock = _shared(queue.Queue), _shared(threading.Semaphore)


class _Manager:
    dict, list, Queue, Lock = _shared(dict), _shared(list), _Queue, _Lock

    def __enter__(self) -> "_Manager":
        return self

    def shutdown(self, *_: Any) -> None:
        return None

    __exit__ = shutdown


def run_pools_in_one_thread() -> None:
    stand_ins: dict[str, Any] = {
        "Pool": _pool,
        "Lock": _Lock,
        "Queue": _Queue,
        "Manager": _Manager,
        "Process": _Process,
    }
    for name, stand_in in stand_ins.items():
        setattr(multiprocessing, name, stand_in)
        for method in (None, *multiprocessing.get_all_start_methods()):
            setattr(type(multiprocessing.get_context(method)), name, staticmethod(stand_in))
    concurrent.futures.ProcessPoolExecutor = _Executor  # type: ignore[assignment, misc]


def copy_for_joblib() -> None:
    import joblib

    class Parallel(joblib.Parallel):  # type: ignore[misc]
        def __init__(self, n_jobs: int | None = None, backend: Any = None, **options: Any) -> None:
            in_threads = {backend, options.get("prefer"), options.get("require")} & {
                "threading",
                "threads",
                "sharedmem",
            }
            self._copies = n_jobs not in (None, 1) and not in_threads
            super().__init__(1, **options)

        def __call__(self, calls: Any) -> Any:
            return super().__call__((_on_copies(f) if self._copies else f, *rest) for f, *rest in calls)

    joblib.Parallel = functools.update_wrapper(Parallel, joblib.Parallel, updated=())
