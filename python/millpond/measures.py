"""Scores of a forecast against the truth.

Both have one shape, and row 0 is one step ahead. A forecast has failed where it is not finite.
"""

from numpy.typing import ArrayLike

from . import _core
from ._base.options import suggesting
from ._data.convert import Array, as_floats, as_matrix

__all__ = ["forecast_horizon", "nrmse", "r_squared", "valid_time"]


def _pair(forecast: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    return as_matrix("forecast", forecast), as_matrix("truth", truth)


@suggesting
def forecast_horizon(
    forecast: ArrayLike,
    truth: ArrayLike,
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
    forecast: ArrayLike,
    truth: ArrayLike,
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


def nrmse(forecast: ArrayLike, truth: ArrayLike) -> float:
    """The root mean square of error / deviation of the truth, over all rows and channels."""
    return float(_core.nrmse(*_pair(forecast, truth)))


def r_squared(forecast: ArrayLike, truth: ArrayLike) -> float:
    """The coefficient of determination, averaged over channels."""
    return float(_core.r_squared(*_pair(forecast, truth)))
