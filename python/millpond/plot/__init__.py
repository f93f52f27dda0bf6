"""Pictures. Each function returns a matplotlib Figure; `figure.savefig(path)` writes it."""

from ._activation import activation
from ._forecast import forecast
from ._sweep import sweep

__all__ = ["activation", "forecast", "sweep"]
