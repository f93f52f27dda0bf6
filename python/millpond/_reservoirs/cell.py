from typing import Any

from .. import _core
from .._base.settings import plain, to_sparse
from .esn import EsnWeights


class Cell:
    """What the reservoirs built around f(A x + W_in u + b) share."""

    _to_value: Any

    def weights(self, inputs: int) -> EsnWeights:
        """The A, W_in and b that it runs with for `inputs` channels."""
        layer = self._network(inputs)["layer"]
        return EsnWeights(to_sparse(layer["recurrent"]), layer["input"], layer["bias"].ravel())

    def _network(self, inputs: int) -> Any:
        return _core.stored_network(self._to_value(), plain(inputs, "inputs"))
