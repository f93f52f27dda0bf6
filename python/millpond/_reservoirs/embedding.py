import dataclasses

from .activation import Activation
from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Embedding(Reservoir, kind="embedding"):
    """Random units that read the last few inputs, and have no other memory.

    Its state is small, which `Forecaster(filter=True)` needs. Its features are those of an `NVAR`,
    and then the units.

    Args:
        delays, stride, order: As in `NVAR`. One delay is enough where every variable is measured.
        traces: It also holds so many running means of each input and of its square. The first is
            over `span` steps, and each of the others over three times as many.
        input_scaling: The middle of the units' gains, which run from a third of it to three times.
    """

    units: int = 150
    delays: int = 1
    stride: int = 1
    traces: int = 0
    span: float = 3.0
    order: int = 1
    activation: str | Activation = "tanh"
    input_scaling: float = 0.6
    seed: int = 0
