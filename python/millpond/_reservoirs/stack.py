import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Stack(Reservoir, kind="stack"):
    """Several reservoirs as one. Its features are theirs, side by side.

    `replace`, sweeps and the tuner give a change to every layer that has such an option.

    Args:
        layout: In a "deep" stack each layer reads the one before; in a "parallel" one, the input.
            A "chain" is a deep stack whose features are only those of its last layer.

    >>> from millpond import ESN, NVAR
    >>> Stack([ESN(20), NVAR()], "parallel").run([0.1, 0.2]).shape
    (2, 25)
    """

    layers: Sequence[Reservoir]
    layout: Literal["deep", "parallel", "chain"] = "deep"

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"layers": [Reservoir._from_value(layer) for layer in settings["layers"]]}
