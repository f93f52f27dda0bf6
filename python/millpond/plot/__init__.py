"""Pictures. Each function returns a matplotlib Figure; `figure.savefig(path)` writes it."""

from ._forecast import forecast

__all__ = ["forecast"]
