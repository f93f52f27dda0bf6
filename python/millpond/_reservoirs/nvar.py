import dataclasses

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class NVAR(Reservoir, kind="nvar"):
    """Nonlinear vector autoregression, the "next-generation" reservoir.

    Its features are the delayed inputs, newest first, and then every product of them.

    Args:
        delays: How many inputs it holds, the present one included.
        stride: The steps between them.
        order: The highest degree of their products.

    >>> NVAR(delays=2, order=2).run([2, 3])[-1]
    array([3., 2., 9., 6., 4.])
    """

    delays: int = 2
    stride: int = 1
    order: int = 2
