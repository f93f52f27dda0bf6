"""Pictures. Each function returns a matplotlib Figure; `figure.savefig(path)` writes it."""

from ._activation import activation
from ._anomalies import anomalies
from ._attractor import portrait, spectrum
from ._backtest import backtest
from ._confusion import confusion
from ._forecast import forecast
from ._sorn import learning, plasticity, raster, weights
from ._sweep import sweep
from ._tuning import tuning

__all__ = [
    "activation",
    "anomalies",
    "backtest",
    "confusion",
    "forecast",
    "learning",
    "plasticity",
    "portrait",
    "raster",
    "spectrum",
    "sweep",
    "tuning",
    "weights",
]
