"""One thing that is drawn on a figure, as plain data."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from riskgrader.runner.plain import Column, Floats, Plain

# A sample is the data that a histogram was asked for. A histogram is only its bars. An area is one
# edge of a shaded region.
Kind = Literal["curve", "area", "points", "level", "sample", "histogram", "image"]


@dataclass(frozen=True, eq=False)
class Mark:
    kind: Kind
    values: Floats  # Heights, or the one value that a level is at.
    places: Floats  # Along the other axis.
    legend: str = ""

    @classmethod
    def read(cls, sent: Plain) -> "Mark | None":
        match sent:
            case [str(kind), Column() as values, Column() as places, str(legend)] if kind in get_args(Kind):
                fewest = 2 if kind in ("sample", "histogram") else 1
                if len(values) == len(places) >= fewest and np.isfinite(values.values + places.values).all():
                    return cls(kind, values.values, places.values, legend)  # type: ignore[arg-type]
        return None
