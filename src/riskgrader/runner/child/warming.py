"""Has the libraries load what they load on first use, once in the warm process and not again in every child."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model

# Importing a library can change others, as seaborn adds colour maps. So every child starts with the same ones.
_PRELOADED = ("statsmodels.api", "seaborn", "plotly.express", "plotly.graph_objects", "joblib")


def warm_up() -> None:
    for module in _PRELOADED:
        with suppress(Exception):  # The student's own import will report it.
            import_module(module)
    _table().plot()
    repr(_table().describe())
    plt.close("all")
    arch_model(np.random.default_rng(0).normal(size=50), mean="zero").fit(disp="off", show_warning=False)


@cache
def warm_up_for(use: str) -> None:
    """One of `SLOW_AT_FIRST`. Few submissions have these, so the kit waits for one that does."""
    with suppress(Exception):
        _FIRST_USES[use]()


def _table() -> pd.DataFrame:
    return pd.read_csv(io.StringIO("date,r\n2020-01-01,1\n2020-01-02,2\n2020-01-03,1"), index_col=0, parse_dates=True)


_FIRST_USES: dict[str, Callable[[], object]] = {
    "plotly": lambda: import_module("plotly.express").line(_table()).update_layout(title=""),
    "pdf": lambda: import_module("matplotlib.backends.backend_pdf"),
    "styler": lambda: _table().style,
}
