"""Tasks and analysis for the SORN."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base.arrays import Array
from ._base.settings import plain
from ._data.door import as_values
from ._reservoirs.sorn import SORN
from ._reservoirs.sorn_learning import Rule, Step, Teacher
from ._reservoirs.sorn_recording import Condition

__all__ = [
    "Step",
    "WordTask",
    "avalanches",
    "counting",
    "occluder",
    "power_law_exponent",
    "random_letters",
    "register_rule",
    "spike_statistics",
    "weight_statistics",
]


class WordSequence(NamedTuple):
    symbols: NDArray[np.int64]
    positions: NDArray[np.int64]
    """A number for each symbol's word and place in it."""


class WordScores(NamedTuple):
    score: float
    """Test accuracy at naming the next word and place, over the best possible."""
    letter_score: float
    """The same for the next letter. It hides failure, since most letters repeat."""
    rate: float
    inactive: float
    spread: float
    correlation: float
    entropy: float
    condition: Condition


class WordTask:
    """Equally likely words follow one another, and the next symbol is to be predicted."""

    def __init__(self, core: Any) -> None:
        self._core = core

    @property
    def symbols(self) -> int:
        return int(self._core.symbols())

    def sequence(self, steps: int, seed: int = 0) -> WordSequence:
        return WordSequence(*self._core.sequence(steps, seed).T.astype(np.int64))

    def score(
        self,
        network: SORN,
        readout_steps: int = 5000,
        seed: int = 0,
        *,
        lesion: float = 0.0,
        recovery_steps: int = 0,
    ) -> WordScores:
        """Adapt for the network's `plastic_steps`, freeze, then train and test a readout.

        A network with `outputs` is rewarded for naming the next letter, and they give its
        `letter_score`.

        Args:
            lesion: The share of the excitatory units to silence after adapting.
            recovery_steps: Plastic steps that follow the lesion.

        >>> counting(4).score(SORN()).score > 0.95
        True
        """
        return WordScores(
            *self._core.score(plain(network), readout_steps, seed, lesion, recovery_steps)
        )


def counting(n: int) -> WordTask:
    """The words a bⁿ c and d eⁿ f, with a to f as 0 to 5."""
    return WordTask(_core.WordTask.counting(n))


def occluder() -> WordTask:
    """12345678, 87654321, 19999998 and 89999991, with 1 to 9 as 0 to 8."""
    return WordTask(_core.WordTask.occluder())


def random_letters(symbols: int = 6) -> WordTask:
    """Single letters, which cannot be predicted."""
    return WordTask(_core.WordTask.random_letters(symbols))


def register_rule(name: str, rule: Rule) -> None:
    """Let `SORN(rules=[name])` use a rule, and so tasks, sweeps and the tuner in this process."""
    _core.register_rule(name, Teacher(0, 0, None, None, [rule]))


class SpikeStatistics(NamedTuple):
    rate: float
    inactive: float
    """The share of units that never fire."""
    correlation: float
    """The mean Pearson coefficient over pairs of units that are not constant."""
    entropy: float
    """−Σ p ln p / ln N, where p is each unit's share of the spikes."""


def spike_statistics(spikes: ArrayLike) -> SpikeStatistics:
    """Of a (steps, units) raster of 0 and 1."""
    return SpikeStatistics(*_core.spike_statistics(as_values("spikes", spikes)))


class WeightStatistics(NamedTuple):
    connected: float
    """Connections as a share of the ordered pairs of different units."""
    log_mean: float
    log_deviation: float
    log_skew: float


def weight_statistics(network: SORN, floor: float = 0.01) -> WeightStatistics:
    """Of the excitatory weights. The logarithms are of those above `floor`."""
    return WeightStatistics(*_core.weight_statistics(plain(network.weights().excitatory), floor))


class Avalanches(NamedTuple):
    threshold: float
    sizes: Array
    durations: Array


def avalanches(activity: ArrayLike, threshold: float | None = None) -> Avalanches:
    """The runs of activity above the threshold, by default half its mean, rounded.

    A size is the sum of the excess. Runs cut off by either end are left out.

    >>> avalanches([0, 3, 4, 1, 9, 0], threshold=2).sizes
    array([3., 7.])
    """
    level, sizes, durations = _core.avalanches(as_values("activity", activity), threshold)
    return Avalanches(level, sizes.ravel(), durations.ravel())


def power_law_exponent(values: ArrayLike, low: int, high: int) -> float:
    """The maximum-likelihood α of p(k) ∝ k^−α on the whole numbers from `low` to `high`."""
    return float(_core.power_law_exponent(as_values("values", values), low, high))
