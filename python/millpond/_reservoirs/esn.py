import dataclasses
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_matrix
from .._base.options import suggesting
from .._base.settings import plain, to_sparse
from .._data.door import Data, as_tables, several
from .activation import Activation
from .reservoir import Reservoir


class EsnWeights(NamedTuple):
    recurrent: Any
    """A (units, units) scipy.sparse array."""
    input: Array
    """(units, inputs)"""
    bias: Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ESN(Reservoir, kind="esn"):
    """The leaky echo state network: r ← (1 − a) r + a f(A r + W_in u + b).

    Its weights are a pure function of these options and the number of inputs.

    Args:
        units: The size of r.
        activation: f, as an `Activation` or its text form; or a list with one for each unit.
        spectral_radius: Of A. None leaves A as drawn or supplied.
        leak_rate: a, in (0, 1]; one for all units, or one for each.
        degree: The mean number of connections into a unit.
        input_scaling: Multiplies W_in, which is U(−1, 1); one for all inputs, or one for each.
        bias_scaling: Multiplies b, which is U(−1, 1).
        topology: "random", "erdos_renyi", "binary", "dense", "ring", "cycle_jumps", "delay_line",
            "orthogonal" or "small_world".
        input_layout: "dense", or "block" for one input to each unit.
        jump: For "cycle_jumps", the units between two-way links.
        rewiring: For "small_world", the chance that a link is moved.
        seed: Of every random part.
        plastic_epochs, plastic_rate, target_mean, target_deviation: Passes of intrinsic
            plasticity over a task's training inputs. It moves each unit's gain and bias so that its
            output comes nearer to a normal distribution.
        recurrent_weights, input_weights, bias_weights: Each replaces a random draw. The radius
            and the scalings still apply; `from_weights` takes weights as they are.
        mix: With this, `activation` lists a few, and each gets this share of the units. For two,
            the second's share will do. `tune` searches it.
        state_noise: The deviation of Gaussian noise added to each state at each step.
        state_bits: Rounds each state, after any noise, to one of 2^bits levels.
        state_range: The lowest and highest state. With bits, "auto" spans the activation.
        weight_bits: Rounds each of A, W_in and b to 2^bits − 1 levels about 0.

    >>> ESN(units=50, activation="swish(beta=0.6)").run([[0.1], [0.2]]).shape
    (2, 50)
    """

    units: int = 300
    activation: Activation | str | Sequence[Activation | str] = "tanh"
    spectral_radius: float | None = 0.6
    leak_rate: float | Sequence[float] | Array = 1.0
    degree: float = 6.0
    input_scaling: float | Sequence[float] | Array = 0.3
    bias_scaling: float = 1.0
    topology: str = "random"
    input_layout: str = "dense"
    jump: int = 8
    rewiring: float = 0.1
    seed: int = 0
    plastic_epochs: int = 0
    plastic_rate: float = 5e-4
    target_mean: float = 0.0
    target_deviation: float = 0.2
    recurrent_weights: Any = None
    input_weights: Array | None = None
    bias_weights: Array | None = None
    mix: float | Sequence[float] | None = None
    state_noise: float = 0.0
    state_bits: int | None = None
    state_range: Sequence[float] | Literal["auto"] = "auto"
    weight_bits: int | None = None

    @staticmethod
    @suggesting
    def from_weights(
        recurrent: Any,
        input: ArrayLike,
        bias: ArrayLike | None = None,
        activation: Activation | str | Sequence[Activation | str] = "tanh",
        leak_rate: float | Sequence[float] | Array = 1.0,
        *,
        spectral_radius: float | None = None,
        bias_scaling: float = 1.0,
        seed: int = 0,
    ) -> "ESN":
        """An ESN with the given weights.

        Args:
            recurrent: (units, units), dense or scipy.sparse. Rescaled only if given a radius.
            input: (units, inputs).
            bias: (units,). If left out it is drawn from the seed; `bias_scaling=0` means none.
        """
        if not hasattr(recurrent, "tocsr"):
            recurrent = as_matrix("recurrent", recurrent)
        return ESN(
            units=recurrent.shape[0],
            activation=activation,
            spectral_radius=spectral_radius,
            leak_rate=leak_rate,
            input_scaling=1.0,
            bias_scaling=bias_scaling,
            seed=seed,
            recurrent_weights=recurrent,
            input_weights=_dense("input", input),
            bias_weights=None if bias is None else _dense("bias", bias).ravel(),
        )

    def adapt(self, inputs: Data | Sequence[Data]) -> "ESN":
        """The network after `plastic_epochs`, and at least one, of intrinsic plasticity."""
        tables = as_tables("inputs", several("inputs", inputs) or [inputs], keep="numbers")
        settings = _core.esn_adapt(self._to_value(), [table.values for table in tables])
        del settings["kind"]
        return ESN(**self._options_from(settings))

    def weights(self, inputs: int) -> EsnWeights:
        """The weights that it runs with for `inputs` channels."""
        weights = _core.esn_weights(self._to_value(), plain(inputs, "inputs"))
        return EsnWeights(
            to_sparse(weights["recurrent"]), weights["input"], weights["bias"].ravel()
        )

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if settings["recurrent_weights"] is not None:
            settings["recurrent_weights"] = to_sparse(settings["recurrent_weights"])
        return super()._options_from(settings)


def _dense(name: str, weights: Any) -> Array:
    return as_matrix(name, weights.toarray() if hasattr(weights, "toarray") else weights)
