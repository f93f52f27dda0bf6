import dataclasses

from .activation import Activation
from .cell import Cell
from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class EulerNetwork(Cell, Reservoir, kind="euler"):
    """The Euler state network of Gallicchio (2024). With a small ε and γ it hardly forgets.

    r ← r + ε f(A r + W_in u + b), where A = W − Wᵀ − γ I.

    Args:
        step, diffusion: ε and γ.
        recurrent_scaling: Multiplies W, which is U(−1, 1) on `degree` sources for each unit.
        units, activation, degree, input_scaling, bias_scaling, seed: As in `ESN`.
    """

    units: int = 300
    step: float = 0.3
    diffusion: float = 0.5
    recurrent_scaling: float = 0.2
    activation: Activation | str = "tanh"
    degree: float = 3.0
    input_scaling: float = 0.3
    bias_scaling: float = 0.3
    seed: int = 0
