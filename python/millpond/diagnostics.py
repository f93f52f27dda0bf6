"""What a reservoir's states, or a trained model, say about it.

States are (time, units), and may as well have been measured on a physical system.
"""

from numpy.typing import ArrayLike

from . import _core
from ._convert import Array, as_matrix

__all__ = ["state_entropy"]


def state_entropy(states: ArrayLike) -> Array:
    """Rényi's quadratic entropy of each row; NaN for a constant one.

    It is −ln[(1/N²) Σ_i Σ_j G(r_j − r_i)], where G is the normal density whose deviation is 0.3
    times that of the row.
    """
    entropies: Array = _core.state_entropy(as_matrix("states", states))[0]
    return entropies
