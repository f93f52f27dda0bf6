"""What a reservoir's states, or a trained model, say about it.

States are (time, units), and may as well have been measured on a physical system: a column that is
all NaN is left out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._data.convert import Array, as_matrix, as_row, plain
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


def find_period(series: ArrayLike) -> float:
    """The length in steps of the strongest season, or 1 if there is none. NaN is a gap.

    >>> find_period([0, 3, 1, -4] * 10)
    4.0
    """
    return float(_core.find_period(as_matrix("series", series)))


def state_entropy(states: ArrayLike) -> Array:
    """Rényi's quadratic entropy of each row; NaN for a constant one.

    It is −ln[(1/N²) Σ_i Σ_j G(r_j − r_i)], where G is the normal density whose deviation is 0.3
    times that of the row.
    """
    entropies: Array = _core.state_entropy(as_matrix("states", states))[0]
    return entropies


def effective_rank(states: ArrayLike) -> float:
    """The exponential of the entropy of the centred states' singular values, taken as shares."""
    return float(_core.effective_rank(as_matrix("states", states)))


def memory_capacity(states: ArrayLike, inputs: ArrayLike, delays: int = 100) -> Array:
    """How well a readout recalls the input 1, 2, ... steps back. The sum is the memory capacity.

    Each is a squared correlation on the last 30% of the rows, after a fit to the rest. Row t of the
    states has seen `inputs[t]`, and the inputs should be independent draws.
    """
    return np.array(
        _core.memory_capacity(as_matrix("states", states), as_row("inputs", inputs), delays)
    )


def processing_capacity(
    states: ArrayLike, inputs: ArrayLike, delays: int = 20, degree: int = 3
) -> Array:
    """The information processing capacity at degree 1, 2, ..., after Dambre and others (2012).

    Each sums how much the states hold of every product of orthogonal polynomials in the latest
    `delays` inputs. Amounts that chance could give are left out.
    """
    return np.array(
        _core.processing_capacity(
            as_matrix("states", states), as_row("inputs", inputs), delays, degree
        )
    )


def lyapunov_spectrum(
    model: Forecaster, count: int = 3, steps: int = 50_000, dt: float = 1.0
) -> Array:
    """The largest exponents of a forecaster's free run, per unit of time if rows are `dt` apart."""
    return np.array(model._core.lyapunov_spectrum(count, steps, dt))


def conditional_lyapunov_spectrum(reservoir: Reservoir, inputs: ArrayLike, count: int = 1) -> Array:
    """The largest exponents, per step, of a reservoir under its input.

    If the first is negative, the reservoir has the echo state property for that input.
    """
    require_reservoir(reservoir)
    return np.array(
        _core.conditional_lyapunov_spectrum(plain(reservoir), as_matrix("inputs", inputs), count)
    )


class AttractorStatistics(NamedTuple):
    means: Array
    deviations: Array
    correlation_dimension: float


def attractor_statistics(series: ArrayLike) -> AttractorStatistics:
    """Of a long run, such as `model.forecast(20_000)`."""
    means, deviations, dimension = _core.attractor_statistics(as_matrix("series", series))
    return AttractorStatistics(means.ravel(), deviations.ravel(), dimension)


class AttractorDistance(NamedTuple):
    distribution: float
    """The Wasserstein distance between the values, in deviations of the truth."""
    spectrum: float
    """The Hellinger distance between the power spectra, from 0 to 1."""


def attractor_distance(run: ArrayLike, truth: ArrayLike) -> AttractorDistance:
    """How far the climate of a long run is from the truth's, as a mean over the channels."""
    return AttractorDistance(
        *_core.attractor_distance(as_matrix("run", run), as_matrix("truth", truth))
    )
