"""Solves each distinct `arch` fit once.

Fits are most of a student's run, and a class repeats them. So a child sends the plain problem and is told the optimum.
The grader solves it with `arch` or remembers it, and the child's own `arch` builds the result from it. A child is told
only of problems that it posed, and cannot store an optimum.
"""

import hashlib
import inspect
import threading
import time
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from arch import univariate
from arch.univariate import base
from pydantic import BaseModel, Field
from scipy import optimize

from riskgrader.runner.sharing import from_any_job

_MOST_DAYS = 20_000
_MOST_REMEMBERED = 40_000
_USUAL_ITERATIONS = 100  # SLSQP's limit. A fit that ends sooner is the same under any higher one.
_HARMLESS_OPTIONS = {"self", "disp", "update_freq", "show_warning", "cov_type"}
_FIT = base.ARCHModel.fit
_SIGNATURE = inspect.signature(_FIT)
# Older versions of arch import the optimiser afresh in each fit.
_HOME = vars(base) if "minimize" in vars(base) else vars(optimize)
_MINIMIZE = _HOME["minimize"]

_Order = Annotated[int, Field(ge=0, le=2)]
Optimum = dict[str, Any]  # "start", "result" and "seconds"; empty if the fit raised.


class Problem(BaseModel):
    returns: Annotated[bytes, Field(max_length=8 * _MOST_DAYS, strict=True)]
    mean: Literal["ZeroMean", "ConstantMean"]
    process: Literal["GARCH", "ARCH", "APARCH"]
    orders: tuple[_Order, _Order, _Order]
    distribution: Literal["Normal", "StudentsT", "SkewStudent"]
    rescale: bool
    starting_values: Annotated[list[float], Field(max_length=12)] | None
    backcast: float | None


def _problem(model: Any, options: dict[str, Any]) -> Problem | None:
    """None for anything unusual, which is then solved where it was posed."""
    process, parts = model.volatility, (model, model.volatility, model.distribution)
    asked = {name: value for name, value in options.items() if name not in _HARMLESS_OPTIONS and value is not None}
    if _only_allows_more_iterations(asked.get("options")):
        del asked["options"]
    start, backcast = asked.pop("starting_values", None), asked.pop("backcast", None)
    first_day, last_day = asked.pop("first_obs", None), asked.pop("last_obs", None)
    is_plain = (
        all(type(part) is getattr(univariate, type(part).__name__, None) for part in parts)
        and not (asked or model.hold_back or model.x is not None or getattr(model, "scale", 1) != 1)
        and (getattr(process, "power", 2), getattr(process, "_est_delta", True)) == (2, True)
        and not getattr(process, "_common_asym", False)
        and not any(callable(held) for part in parts for held in vars(part).values())
    )
    if not is_plain:
        return None
    model._adjust_sample(first_day, last_day)  # As its fit will. The optimum depends only on the days that this leaves.
    mean, kind, distribution = (type(part).__name__ for part in parts)
    return Problem.model_validate(
        {
            "returns": np.asarray(model._fit_y, "<f8").tobytes(),
            "mean": mean,
            "process": kind,
            "orders": (process.p, process.o, process.q),
            "distribution": distribution,
            "rescale": bool(model.rescale),
            "starting_values": None if start is None else np.asarray(start, float).tolist(),
            "backcast": backcast,
        }
    )


def _only_allows_more_iterations(options: object) -> bool:
    """arch adds "disp" to the options that it is given."""
    if not (isinstance(options, dict) and options.keys() <= {"maxiter", "disp"} and not options.get("disp")):
        return False
    return type(most := options.get("maxiter")) is int and most >= _USUAL_ITERATIONS


_current = threading.local()  # `optimum` is the one that this thread's fit is to use, or to fill if it is empty.


def _minimize(*args: Any, **options: Any) -> Any:
    if (optimum := getattr(_current, "optimum", None)) is None:
        return _MINIMIZE(*args, **options)
    if "result" not in optimum:
        optimum["result"] = dict(_MINIMIZE(*args, **options | {"constraints": _as_one(options["constraints"])}))
    return optimize.OptimizeResult({**optimum["result"], "x": optimum["result"]["x"].copy()})


def _as_one(inequalities: list[dict[str, Any]]) -> dict[str, Any]:
    """SciPy differentiates each constraint apart, which is a quarter of a fit's time. The numbers are the same."""
    functions = [inequality["fun"] for inequality in inequalities]
    return {"type": "ineq", "fun": lambda parameters, *_: np.array([each(parameters) for each in functions])}


@lru_cache(maxsize=2000)
def _start_for(process: str, digest: bytes) -> Optimum:
    """Empty until its "start" has been found."""
    return {}


def _start(process: Any, search: Callable[[Any], Any], residuals: Any) -> Any:
    """arch tries a grid of starting values, which is half of a fit's time. The best suits every distribution."""
    known = _start_for(f"{type(process)} {process}", hashlib.sha256(residuals.tobytes()).digest())
    likelihood, tried = process._gaussian_loglikelihood, dict[bytes, float]()

    def once(parameters: Any, *others: Any) -> float:
        """A symmetric model's grid lists each point four times."""
        if (point := parameters.tobytes()) not in tried:
            tried[point] = likelihood(parameters, *others)
        return tried[point]

    if not known:
        process._gaussian_loglikelihood = once
        try:
            known["start"] = search(residuals)
        finally:
            del process._gaussian_loglikelihood
    return known["start"]


def _fit_with(optimum: Optimum, model: Any, *args: Any, **options: Any) -> Any:
    search = model.volatility.starting_values

    def starting_values(residuals: Any) -> Any:
        if "start" not in optimum:
            optimum["start"] = _start(model.volatility, search, residuals)
        return optimum["start"].copy()

    _HOME["minimize"], _current.optimum, model.volatility.starting_values = _minimize, optimum, starting_values
    try:
        result = _FIT(model, *args, **options)
    finally:
        _current.optimum = None
        del model.volatility.starting_values
    vars(result.model.volatility).pop("starting_values", None)  # The result holds a copy of the model.
    return result


def fit_by(solve: Callable[[Problem], Optimum], model: Any, *args: Any, **options: Any) -> Any:
    """What `model.fit(...)` gives, to the last bit."""
    try:
        arguments = _SIGNATURE.bind(model, *args, **options).arguments
        problem = _problem(model, arguments)
    except (TypeError, ValueError, AttributeError, LookupError):  # Whatever is wrong, arch's own message should say it.
        problem = None
    if problem and (optimum := solve(problem)):
        could_go_on = arguments.get("options") and optimum["result"]["nit"] >= _USUAL_ITERATIONS
        if not could_go_on:
            return _fit_with(optimum, model, *args, **options)
    return _FIT(model, *args, **options)


_remembered: OrderedDict[bytes, Optimum] = OrderedDict()


def solved(problem: Problem) -> Optimum:
    key = hashlib.sha256(problem.returns + problem.model_dump_json(exclude={"returns"}).encode()).digest()
    if key not in _remembered:
        _remembered[key] = from_any_job(key.hex(), lambda: _solve(problem))
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    _remembered.move_to_end(key)
    return _remembered[key]


def _solve(problem: Problem) -> Optimum:
    optimum: Optimum = {}
    began, (p, o, q) = time.thread_time(), problem.orders
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            process = getattr(univariate, problem.process)(*((p,) if problem.process == "ARCH" else (p, o, q)))
            model = getattr(univariate, problem.mean)(
                np.frombuffer(problem.returns, "<f8").copy(),
                volatility=process,
                distribution=getattr(univariate, problem.distribution)(),
                rescale=problem.rescale,
            )
            start = None if problem.starting_values is None else np.array(problem.starting_values)
            _fit_with(optimum, model, disp="off", show_warning=False, starting_values=start, backcast=problem.backcast)
    except Exception:  # The child's own fit will raise the same, where the student can see it.
        return {}
    return optimum | {"seconds": time.thread_time() - began}


@contextmanager
def fits_remembered() -> Iterator[None]:
    """Within it, this process's own fits share the memory."""
    before = base.ARCHModel.fit
    base.ARCHModel.fit = lambda model, *args, **options: fit_by(solved, model, *args, **options)  # type: ignore[method-assign]
    try:
        yield
    finally:
        base.ARCHModel.fit = before  # type: ignore[method-assign]
