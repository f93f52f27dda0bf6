import dataclasses
from collections.abc import Sequence
from typing import Any

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Local(Reservoir, kind="local"):
    """Local reservoirs for a field, after Pathak and others (2018).

    A `Forecaster` gives all the copies one readout, so the field should be the same kind of thing
    everywhere. The cost then grows only in proportion to its size.

    Args:
        inner: The reservoir that each group has a copy of.
        groups: The channels are cut, in order, into so many equal parts.
        overlap: Each copy also sees so many channels on every side.
        shape: (rows, columns) of a field in two dimensions, as in `field.reshape(steps, -1)`. A
            group is then a part of one row, or several whole rows.
        edges: "periodic"; "open", for values held fixed outside; or "reflecting", for a wall that
            nothing flows through. One for both axes, or one for each.
    """

    inner: Reservoir
    groups: int = 8
    overlap: int = 6
    shape: Sequence[int] = ()
    edges: str | Sequence[str] = "periodic"

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {
            "inner": Reservoir._from_value(settings["inner"]),
            "shape": tuple(settings["shape"]),
        }
