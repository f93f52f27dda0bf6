import dataclasses
from typing import ClassVar

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Analogue(Reservoir, kind="analogue"):
    """Lorenz's method of analogues, which is one of a backtest's baselines.

    It keeps the latest of a task's training inputs. Its features are the row that followed the
    stretch of them most like the present one.

    Args:
        memory: Roughly, the length of the stretches that are compared.
    """

    memory: float = 12.0
    units: ClassVar[int] = 0
