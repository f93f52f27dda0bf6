"""Hands a user's reward and plasticity rules to the compiled SORN."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Array
from .._data.door import as_values


@dataclasses.dataclass(slots=True)
class Step:
    """What has just happened in a SORN. A reward function sees only the first four.

    Attributes:
        index: The place in the symbols, counting from 0 in each call.
        before, spikes: The excitatory spikes, as 0 and 1: of the step before, and of this one.
        output: The output unit that fired, if the network has any.
        reward: 1 if there is none.
        sources, targets, weights: Synapse k leads from unit `sources[k]` to unit `targets[k]`.
        thresholds: One for each excitatory unit.
    """

    index: int
    before: Array
    spikes: Array
    output: int | None
    reward: float = dataclasses.field(init=False, repr=False)
    sources: NDArray[np.int32] = dataclasses.field(init=False, repr=False)
    targets: NDArray[np.int32] = dataclasses.field(init=False, repr=False)
    weights: Array = dataclasses.field(init=False, repr=False)
    thresholds: Array = dataclasses.field(init=False, repr=False)


Rule = Callable[[Step], None]


class Teacher:
    """The other half is `learning_of` in the bindings."""

    def __init__(
        self,
        steps: int,
        outputs: int,
        reward: ArrayLike | Callable[[Step], float] | None,
        targets: ArrayLike | None,
        rules: Rule | Sequence[Rule],
    ) -> None:
        self._reward: Any = reward
        self._rules = [rules] if callable(rules) else list(rules)
        self.given: dict[str, Any] = {
            "computes_reward": callable(reward),
            "has_rules": bool(self._rules),
        }
        if reward is not None and targets is not None:
            raise ValueError("give reward or targets, not both")
        if reward is not None and not callable(reward):
            self.given["rewards"] = _for_each_step("reward", reward, steps)
        if targets is not None:
            self.given["targets"] = wanted = _for_each_step("targets", targets, steps)
            if not np.isin(wanted, range(outputs)).all():
                raise ValueError(
                    f"targets must be among the network's {outputs} outputs, counting from 0; "
                    "set their number as in SORN(outputs=6)"
                )

    def reward(self, *happened: Any) -> float:
        return float(self._reward(Step(*happened)))

    def apply_rules(self, *parts: Any) -> Array:
        """The weights and then the thresholds, as one row."""
        step = Step(*parts[:4])
        step.reward, step.sources, step.targets, step.weights, step.thresholds = parts[4:]
        shapes = step.weights.shape, step.thresholds.shape
        for rule in self._rules:
            if rule(step) is not None:
                raise TypeError(
                    "a rule must change step.weights or step.thresholds, and return None"
                )
            if (np.shape(step.weights), np.shape(step.thresholds)) != shapes:
                raise ValueError("a rule must keep the shapes of step.weights and step.thresholds")
        return np.concatenate([step.weights, step.thresholds], dtype=np.float64)[None]


def _for_each_step(name: str, given: Any, steps: int) -> Array:
    values = as_values(name, np.full(steps, given) if np.isscalar(given) else given)
    if values.shape != (steps, 1):
        raise ValueError(
            f"{name} must have one number for each of {steps} steps, got {values.size}"
        )
    return values
