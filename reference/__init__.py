"""Everything that weeks 6 and 10 compute, as plain functions that know nothing of grading.

Conventions, throughout:

- Returns are daily log returns in decimals: 1% is 0.01.
- VaR is a positive loss, so a violation is `return < -VaR`.
- A forecast series has one value per return. The value at position t uses returns up to t - 1 only,
  and is NaN before the first forecast.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
