"""What a reservoir's states, or a trained model, say about it.

States are (time, units), and may as well have been measured on a physical system: a column that is
all NaN is left out.
"""

from typing import NamedTuple

import numpy as np

from . import _core
from ._base.arrays import Array
from ._base.settings import plain
from ._data.door import Data, as_table, as_values, in_step, matching
from ._data.series import as_rows
from ._reservoirs.reservoir import Reservoir, require_reservoir
from ._tasks.forecaster import Forecaster

__all__ = [
    "attractor_distance",
    "attractor_statistics",
    "conditional_lyapunov_spectrum",
    "effective_rank",
    "find_period",
    "lyapunov_spectrum",
    "memory_capacity",
    "processing_capacity",
    "state_entropy",
]


def find_period(series: Data) -> float:
    """The length in steps of the strongest season, or 1 if there is none. NaN is a gap.

    >>> find_period([0, 3, 1, -4] * 10)
    4.0
    """
    return float(_core.find_period(as_rows("series", series)))


def state_entropy(states: Data) -> Array:
    """Rényi's quadratic entropy of each row; NaN for a constant one.

    It is −ln[(1/N²) Σ_i Σ_j G(r_j − r_i)], where G is the normal density whose deviation is 0.3
    times that of the row.
    """
    table = as_table("states", states)
    return table.as_they_came(_core.state_entropy(table.values)[0])


def effective_rank(states: Data) -> float:
    """The exponential of the entropy of the centred states' singular values, taken as shares."""
    return float(_core.effective_rank(as_values("states", states)))


def memory_capacity(states: Data, inputs: Data, delays: int = 100) -> Array:
    """How well a readout recalls the input 1, 2, ... steps back. The sum is the memory capacity.

    Each is a squared correlation on the last 30% of the rows, after a fit to the rest. Row t of the
    states has seen `inputs[t]`, and the inputs should be independent draws.
    """
    return np.array(_core.memory_capacity(*in_step(("states", "inputs"), states, inputs), delays))


def processing_capacity(states: Data, inputs: Data, delays: int = 20, degree: int = 3) -> Array:
    """The information processing capacity at degree 1, 2, ..., after Dambre and others (2012).

    Each sums how much the states hold of every product of orthogonal polynomials in the latest
    `delays` inputs. Amounts that chance could give are left out.
    """
    return np.array(
        _core.processing_capacity(*in_step(("states", "inputs"), states, inputs), delays, degree)
    )


def lyapunov_spectrum(
    model: Forecaster, count: int = 3, steps: int = 50_000, dt: float = 1.0
) -> Array:
    """The largest exponents of a forecaster's free run, per unit of time if rows are `dt` apart."""
    return np.array(model._core.lyapunov_spectrum(count, steps, dt))


def conditional_lyapunov_spectrum(reservoir: Reservoir, inputs: Data, count: int = 1) -> Array:
    """The largest exponents, per step, of a reservoir under its input.

    If the first is negative, the reservoir has the echo state property for that input.
    """
    require_reservoir(reservoir)
    return np.array(
        _core.conditional_lyapunov_spectrum(plain(reservoir), as_values("inputs", inputs), count)
    )


class AttractorStatistics(NamedTuple):
    means: Array
    deviations: Array
    correlation_dimension: float


def attractor_statistics(series: Data) -> AttractorStatistics:
    """Of a long run, such as `model.forecast(20_000)`."""
    means, deviations, dimension = _core.attractor_statistics(as_values("series", series))
    return AttractorStatistics(means.ravel(), deviations.ravel(), dimension)


class AttractorDistance(NamedTuple):
    distribution: float
    """The Wasserstein distance between the values, in deviations of the truth."""
    spectrum: float
    """The Hellinger distance between the power spectra, from 0 to 1."""


def attractor_distance(run: Data, truth: Data) -> AttractorDistance:
    """How far the climate of a long run is from the truth's, as a mean over the channels."""
    tables = matching(("run", "truth"), run, truth)
    return AttractorDistance(*_core.attractor_distance(*(table.values for table in tables)))
