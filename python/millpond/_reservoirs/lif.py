import dataclasses

from .cell import Cell
from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class LIF(Cell, Reservoir, kind="lif"):
    """Leaky integrate-and-fire units.

    v ← (1 − a) v + A s + W_in u + b; then s = [v ≥ threshold], and v ← 0 where s is 1. The features
    are the traces r ← (1 − c) r + c s. The state is v, s and r.

    Args:
        leak_rate: a.
        trace_rate: c. At 1, the features are the spikes themselves.
        inhibitory: The share of the units, the first ones, whose synapses are negative.
        recurrent_scaling: Multiplies the sizes of the synapses, which are U(0, 1).
        units, degree, input_scaling, bias_scaling, seed: As in `ESN`.
    """

    units: int = 300
    leak_rate: float = 0.1
    threshold: float = 1.0
    trace_rate: float = 0.3
    inhibitory: float = 0.3
    recurrent_scaling: float = 0.3
    degree: float = 6.0
    input_scaling: float = 1.0
    bias_scaling: float = 1.5
    seed: int = 0
