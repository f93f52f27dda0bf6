from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array
from .._base.settings import to_sparse

if TYPE_CHECKING:
    from .sorn import SORN

Condition = Literal["active", "silent", "saturated"]


class Recording(NamedTuple):
    """What a SORN did. The rasters are (steps, units), and empty unless asked for."""

    network: "SORN"
    """The network afterwards."""
    spikes: Array
    pseudo_spikes: Array
    """What the excitatory units would have done without each step's own input."""
    inhibitory_spikes: Array
    activity: Array
    """The number of excitatory spikes at each step."""
    spread: float
    """How many units differ one step after one is flipped. Above 1 is supercritical."""
    condition: Condition
    outputs: NDArray[np.int64]
    """The output unit that fired at each step, if there are any."""
    steps: NDArray[np.int64]
    """With `every`: the steps after which the next two were kept."""
    weights: list[Any]
    """The excitatory weights, as scipy.sparse arrays."""
    thresholds: Array
    """(kept steps, excitatory units)"""

    def __repr__(self) -> str:
        rate = self.activity.sum() / max(len(self.activity), 1) / self.network.excitatory
        return (
            f"<{len(self.activity)} steps of a SORN that ends {self.condition}: "
            f"rate {rate:.3f}, spread {self.spread:.2f}>"
        )


def recording_of(network: "SORN", recorded: Any) -> Recording:
    course = recorded.course()
    return Recording(
        network,
        recorded.take_spikes(),
        recorded.take_pseudo_spikes(),
        recorded.take_inhibitory_spikes(),
        recorded.activity()[0],
        recorded.spread,
        recorded.condition(),
        np.array(recorded.outputs, dtype=np.int64),
        np.array([kept[0] for kept in course], dtype=np.int64),
        [to_sparse(kept[1]) for kept in course],
        np.array([kept[2] for kept in course]).reshape(len(course), network.excitatory),
    )
