import dataclasses
import os
import warnings
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_matrix
from .._base.options import suggesting
from .._base.settings import Setting, to_sparse
from .._data.door import as_values
from .reservoir import Reservoir

Auto = Literal["auto"]
Condition = Literal["active", "silent", "saturated"]


class SornWeights(NamedTuple):
    """Entry (i, j) leads from unit j to unit i. Inhibitory units are in order of threshold."""

    excitatory: Any
    """A scipy.sparse array."""
    inhibitory_to_excitatory: Array
    excitatory_to_inhibitory: Array
    excitatory_thresholds: Array
    inhibitory_thresholds: Array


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


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class SORN(Reservoir, kind="sorn"):
    """The self-organising recurrent network of Lazar, Pipa and Triesch (2009).

    Its own methods take symbols from 0 up. A task, such as `Forecaster`, gives it real values,
    which enter by a population code. Its features are the excitatory spikes.

    Args:
        excitatory, inhibitory: Numbers of units; "auto" is a fifth as many inhibitory ones.
        symbols: Input pools: one for each symbol or, for real values, so many for each channel.
        input_units: Units in each pool; "auto" is a twentieth of the excitatory units.
        degree: The mean number of excitatory connections into an excitatory unit.
        te_max, ti_max: Thresholds start uniform between 0 and these.
        target_rate: Of intrinsic plasticity; "auto" is twice the share of units given input.
        stdp, normalisation, intrinsic_plasticity: A switch for each rule.
        stdp_rate, intrinsic_rate: Their step sizes.
        delayed_inhibition: Inhibitory units answer the step before, not this step.
        inhibitory_stdp, inhibitory_density, pruning, growth, noise_variance: The extension of
            Zheng, Dimitrakakis and Triesch (2013).
        plastic_steps: How long a task lets it adapt to the training inputs. 0 is static.
        learned: Set by `adapt`, `record` and `from_weights`.

    >>> import millpond as mp
    >>> symbols = mp.sorn.counting(4).sequence(6000).symbols
    >>> trained = SORN(excitatory=200, symbols=6, input_units=10).adapt(symbols[:5000])
    >>> trained.run(symbols[5000:]).shape
    (1000, 200)
    """

    excitatory: int = 200
    inhibitory: int | Auto = "auto"
    symbols: int = 6
    input_units: int | Auto = "auto"
    degree: float = 10.0
    te_max: float = 0.5
    ti_max: float = 0.5
    target_rate: float | Auto = "auto"
    stdp: bool = True
    normalisation: bool = True
    intrinsic_plasticity: bool = True
    stdp_rate: float = 0.001
    intrinsic_rate: float = 0.001
    delayed_inhibition: bool = False
    inhibitory_stdp: bool = False
    inhibitory_density: float = 1.0
    pruning: bool = False
    growth: bool = False
    noise_variance: float = 0.0
    plastic_steps: int = 50_000
    seed: int = 0
    learned: dict[str, Any] | None = None

    @staticmethod
    def from_weights(weights: SornWeights | tuple[Any, ...], **options: Setting) -> "SORN":
        """A network that starts from these weights, given in the order of `weights()`."""
        given = SornWeights(*weights)._asdict()
        learned = {k: v if hasattr(v, "tocsr") else as_matrix(k, v) for k, v in given.items()}
        sizes: dict[str, Any] = {
            "excitatory": learned["excitatory"].shape[0],
            "inhibitory": len(learned["inhibitory_thresholds"]),
        }
        return SORN(**{**sizes, **options}, learned=learned)

    def adapt(self, symbols: ArrayLike | int) -> "SORN":
        """The network after these symbols with plasticity on; a number means so many empty steps.

        It carries on from where the last `adapt` or `record` ended, so pieces give the same
        spikes as the whole. Tasks then keep it frozen. Warns if it ends silent or saturated.
        """
        recorded = _core.sorn_record(self._to_value(), _steps(symbols), True, False, False)
        if recorded.condition() != "active":
            warnings.warn(f"the network is {recorded.condition()}", RuntimeWarning, stacklevel=2)
        return _sorn_from(recorded.network())

    @suggesting
    def record(
        self, symbols: ArrayLike | int, *, plastic: bool = False, raster: bool = True
    ) -> Recording:
        """Carry on, frozen or plastic, and keep what happened.

        Args:
            raster: Keep every unit's state. Without it, memory is one number a step.
        """
        recorded = _core.sorn_record(self._to_value(), _steps(symbols), plastic, raster, True)
        return Recording(
            _sorn_from(recorded.network()),
            recorded.take_spikes(),
            recorded.take_pseudo_spikes(),
            recorded.take_inhibitory_spikes(),
            recorded.activity()[0],
            recorded.spread,
            recorded.condition(),
        )

    def static(self) -> "SORN":
        """The reservoir to compare with: no plasticity, and the thresholds that suit that best."""
        return _sorn_from(_core.static_sorn(self._to_value()))

    def weights(self) -> SornWeights:
        excitatory, inhibition, excitation, *thresholds = _core.sorn_weights(self._to_value())
        return SornWeights(
            to_sparse(excitatory), inhibition, excitation, *(t.ravel() for t in thresholds)
        )

    @property
    def state(self) -> Array:
        """Where the last `adapt` or `record` ended, to pass to `run`."""
        state: Array = _core.sorn_state(self._to_value())[0]
        return state

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `millpond.load` or C++. Adapting can be resumed from it exactly."""
        _core.Sorn.from_settings(self._to_value()).to_file({}).write(path)

    @staticmethod
    def _from_file(file: Any) -> "SORN":
        return _sorn_from(_core.Sorn.from_file(file).settings())


def _sorn_from(settings: dict[str, Any]) -> SORN:
    return SORN(**{name: value for name, value in settings.items() if name != "kind"})


def _steps(symbols: Any) -> Array:
    if isinstance(symbols, int | np.integer):
        if symbols < 0:
            raise ValueError(f"the number of steps must be at least 0, got {symbols}")
        return np.empty((symbols, 0))
    return as_values("symbols", symbols)
