"""Scores of a forecast against the truth.

Both have one shape, and row 0 is one step ahead. Frames are matched by their column names and
times, so the truth may hold more. A forecast has failed where it is not finite.
"""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base.arrays import Array, as_floats
from ._base.options import suggesting
from ._data.door import Data, compared

__all__ = ["forecast_horizon", "nrmse", "r_squared", "valid_time"]


def _pair(forecast: Data, truth: Data) -> tuple[Array, Array]:
    return compared(("forecast", "truth"), forecast, truth)


@suggesting
def forecast_horizon(
    forecast: Data,
    truth: Data,
    dt: float = 0.02,
    lyapunov_exponent: float = 0.906,
    threshold: float = 5.0,
    channel: int = 0,
) -> float:
    """The activation study's horizon, in Lyapunov times. The defaults are for Lorenz.

    It is when one channel is first off by more than `threshold`, or the whole length.

    >>> forecast_horizon([0, 0, 9, 9], [0, 0, 0, 0], dt=1, lyapunov_exponent=1)
    3.0
    """
    return float(
        _core.forecast_horizon(*_pair(forecast, truth), dt, lyapunov_exponent, threshold, channel)
    )


@suggesting
def valid_time(
    forecast: Data,
    truth: Data,
    dt: float = 1.0,
    lyapunov_exponent: float = 1.0,
    threshold: float = 0.4,
    scale: ArrayLike | None = None,
) -> float:
    """How long the root mean square over channels of error / scale stays within `threshold`.

    In steps by default; in Lyapunov times given `dt` and the exponent.

    Args:
        scale: One number for each channel, usually the training deviation. By default, the
            deviation of the truth.
    """
    scales = [] if scale is None else as_floats("scale", scale).ravel().tolist()
    return float(
        _core.valid_time(*_pair(forecast, truth), dt, lyapunov_exponent, threshold, scales)
    )


def nrmse(forecast: Data, truth: Data) -> float:
    """The root mean square of error / deviation of the truth, over all rows and channels."""
    return float(_core.nrmse(*_pair(forecast, truth)))


def r_squared(forecast: Data, truth: Data) -> float:
    """The coefficient of determination, averaged over channels."""
    return float(_core.r_squared(*_pair(forecast, truth), np.empty((0, 1))))
