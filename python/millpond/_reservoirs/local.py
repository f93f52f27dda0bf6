import dataclasses
from typing import Any

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Local(Reservoir, kind="local"):
    """Local reservoirs for a periodic field, after Pathak and others (2018).

    A `Forecaster` gives all the copies one readout, so the field should be the same kind of thing
    everywhere. The cost then grows only in proportion to its size.

    Args:
        inner: The reservoir that each group has a copy of.
        groups: The channels are cut into so many equal parts.
        overlap: Each copy also sees so many channels on either side.
    """

    inner: Reservoir
    groups: int = 8
    overlap: int = 6

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"inner": Reservoir._from_value(settings["inner"])}
