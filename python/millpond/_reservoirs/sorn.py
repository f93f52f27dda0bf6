import dataclasses
import os
import warnings
from collections.abc import Callable, Sequence, Set
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_matrix
from .._base.options import suggesting
from .._base.settings import Setting, to_sparse
from .._data.door import as_values
from .reservoir import Reservoir
from .sorn_learning import Rule, Step, Teacher
from .sorn_recording import Recording, recording_of

Auto = Literal["auto"]


class _Arrays(NamedTuple):
    excitatory: Any
    """A scipy.sparse array."""
    inhibitory_to_excitatory: Array
    excitatory_to_inhibitory: Array
    excitatory_thresholds: Array
    inhibitory_thresholds: Array


class SornWeights(_Arrays):
    """Entry (i, j) leads from unit j to unit i. Inhibitory units are in order of threshold.

    A lesioned unit's threshold is infinite.
    """

    network: "SORN | None" = None
    """Where they came from. `from_weights` keeps its options and its activity."""

    def _replace(self, **changes: Any) -> "SornWeights":
        changed = super()._replace(**changes)
        changed.network = self.network
        return changed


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
        learned: Set by `adapt`, `record`, `lesion` and `from_weights`.
        outputs, output_rate: Output units, of which one fires at each step, and the rate at which
            their weights learn from reward.
        rules: Rules of your own, by the names given to `millpond.sorn.register_rule`.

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
    outputs: int = 0
    output_rate: float = 0.002
    rules: Sequence[str] = ()

    @staticmethod
    def from_weights(weights: SornWeights | tuple[Any, ...], **options: Setting) -> "SORN":
        """A network with these weights, given in the order of `weights()`. Tasks use it as it is.

        Weights from `weights()` bring their network's options and activity, changed or not.
        """
        given = SornWeights(*weights)._asdict()
        learned = {k: v if hasattr(v, "tocsr") else as_matrix(k, v) for k, v in given.items()}
        sizes = {
            "excitatory": learned["excitatory"].shape[0],
            "inhibitory": len(learned["inhibitory_thresholds"]),
        }
        source = getattr(weights, "network", None) or SORN()
        settings = source.get_params() | sizes | {"plastic_steps": 0} | options
        if source.learned and len(source.state) == sum(sizes.values()) + 1:
            learned = {k: v for k, v in source.learned.items() if k != "scales"} | learned
        return SORN(**settings | {"learned": learned})

    @suggesting
    def adapt(
        self,
        symbols: ArrayLike | int,
        *,
        reward: ArrayLike | Callable[[Step], float] | None = None,
        targets: ArrayLike | None = None,
        rules: Rule | Sequence[Rule] = (),
    ) -> "SORN":
        """The network after these symbols with plasticity on; a number means so many empty steps.

        It carries on from where the last `adapt` or `record` ended, so pieces give the same
        spikes as the whole. Tasks then keep it frozen. Warns if it ends silent or saturated.

        Args:
            reward: Multiplies each step's STDP change, and teaches any `outputs`. A number for
                each step, or a function of the `Step`.
            targets: In place of that, the output that earns 1 at each step. Any other earns 0.
            rules: Functions that change a `Step`'s weights or thresholds in place, after STDP.
        """
        steps = _steps(symbols)
        teacher = Teacher(len(steps), self.outputs, reward, targets, rules)
        recorded = _core.sorn_record(self._to_value(), steps, True, False, False, 0, teacher)
        if recorded.condition() != "active":
            warnings.warn(f"the network is {recorded.condition()}", RuntimeWarning, stacklevel=3)
        return _sorn_from(recorded.network())

    @suggesting
    def record(
        self,
        symbols: ArrayLike | int,
        *,
        plastic: bool = False,
        raster: bool = True,
        every: int = 0,
        reward: ArrayLike | Callable[[Step], float] | None = None,
        targets: ArrayLike | None = None,
        rules: Rule | Sequence[Rule] = (),
    ) -> Recording:
        """Carry on, frozen or plastic, and keep what happened.

        Args:
            raster: Keep every unit's state. Without it, memory is one number a step.
            every: Keep the weights and thresholds at the start, the end, and every so many steps.
            reward, targets, rules: As in `adapt`. They need `plastic`.
        """
        steps = _steps(symbols)
        teacher = Teacher(len(steps), self.outputs, reward, targets, rules)
        recorded = _core.sorn_record(self._to_value(), steps, plastic, raster, True, every, teacher)
        return recording_of(_sorn_from(recorded.network()), recorded)

    def lesion(self, units: ArrayLike) -> "SORN":
        """A copy in which these excitatory units, given by number or as a mask, never fire."""
        chosen = np.asarray(list(units) if isinstance(units, Set) else units)
        if chosen.dtype == bool and chosen.shape == (self.excitatory,):
            chosen = np.flatnonzero(chosen)
        if chosen.size and chosen.dtype.kind not in "iu":
            raise TypeError(f"units must be whole numbers, or a mask of {self.excitatory}")
        return _sorn_from(_core.sorn_lesion(self._to_value(), chosen.ravel().tolist()))

    def static(self) -> "SORN":
        """The reservoir to compare with: no plasticity, and the thresholds that suit that best."""
        return _sorn_from(_core.static_sorn(self._to_value()))

    def weights(self) -> SornWeights:
        excitatory, inhibition, excitation, *thresholds = _core.sorn_weights(self._to_value())
        weights = SornWeights(
            to_sparse(excitatory), inhibition, excitation, *(t.ravel() for t in thresholds)
        )
        weights.network = self
        return weights

    @property
    def state(self) -> Array:
        """Where the last `adapt` or `record` ended, to pass to `run`."""
        state: Array = _core.sorn_state(self._to_value())[0]
        return state

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `millpond.load` or C++. Adapting can be resumed from it exactly."""
        _core.Sorn.from_settings(self._to_value()).to_file({}).write(path)

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"rules": tuple(settings.get("rules", ()))}

    @staticmethod
    def _from_file(file: Any) -> "SORN":
        return _sorn_from(_core.Sorn.from_file(file).settings())


def _sorn_from(settings: dict[str, Any]) -> SORN:
    return SORN(**SORN._options_from({k: v for k, v in settings.items() if k != "kind"}))


def _steps(symbols: Any) -> Array:
    if isinstance(symbols, int | np.integer):
        if symbols < 0:
            raise ValueError(f"the number of steps must be at least 0, got {symbols}")
        return np.empty((symbols, 0))
    return as_values("symbols", symbols)
