import dataclasses

from .._base.arrays import Array
from .._base.settings import to_sparse
from .activation import Activation
from .cell import Cell
from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ES2N(Cell, Reservoir, kind="es2n"):
    """The edge-of-stability ESN of Ceni and Gallicchio (2023), which has a long memory.

    r ← β f(A r + W_in u + b) + (1 − β) O r, where O is a random, sparse orthogonal matrix.

    Args:
        proximity: β, in (0, 1]. The smaller, the nearer to the edge; 1 is a plain ESN.
        units, activation, spectral_radius, degree, input_scaling, bias_scaling, seed: As in `ESN`.
    """

    units: int = 300
    proximity: float = 0.05
    activation: Activation | str = "tanh"
    spectral_radius: float = 0.9
    degree: float = 6.0
    input_scaling: float = 0.3
    bias_scaling: float = 0.3
    seed: int = 0

    @property
    def orthogonal(self) -> Array:
        """O."""
        matrix: Array = to_sparse(self._network(1)["turn"]["recurrent"]).toarray()
        return matrix
