import dataclasses
from typing import Literal

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Multiscale(Reservoir, kind="multiscale"):
    """A bank of small reservoirs at many time scales, and the default for whole sequences.

    Each reads the mean over its last d steps of up to eight channels, or of their changes, and
    feeds back its state of d steps ago. It computes in float32.

    Args:
        units: Eight to a reservoir, rounded up.
        reach: The largest d. "auto" takes a twelfth of the median training sequence; but at most
            32, unless the states are pooled by their statistics.
        spectral_radius, input_scaling: The largest of each. Those of the reservoirs run down to
            0.6 and 0.04 times as much.
    """

    units: int = 512
    reach: int | Literal["auto"] = "auto"
    spectral_radius: float = 0.85
    input_scaling: float = 1.5
    bias_scaling: float = 0.1
    seed: int = 0
