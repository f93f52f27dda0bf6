from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from .._experiments.panel import PanelTuning
from .._reservoirs.activation import Activation
from ._activation import draw_activations
from ._style import ACCENT, FAINT, SECOND, panels, styled

if TYPE_CHECKING:
    from .._experiments.tune import Tuning


@styled
def tuning(result: "Tuning[Any] | PanelTuning") -> Figure:
    """What was tried, what mattered, and the chosen activation over the histogram of its inputs.

    For a long table: each method's held-out error and weight.
    """
    if isinstance(result, PanelTuning):
        return _methods(result.trials.sort_values("error", ascending=False))
    trials, importance = result.trials, dict(list(result.importance.items())[:10])
    has_activation = result._histogram is not None
    figure, axes = panels(1, 2 + has_activation, (8.4 + 4 * has_activation, 4))
    scores = trials["score"].where(np.isfinite(trials["score"]))
    axes[0].plot(scores, ".", color=FAINT, label="trial")
    axes[0].plot(scores.cummax().ffill(), color=SECOND, drawstyle="steps-post", label="best so far")
    axes[0].plot(scores[trials["chosen"]], "o", color=ACCENT, label="chosen")
    axes[0].set(
        xlabel="trial", ylabel="score (a logarithm; higher is better)", title="What was tried"
    )
    axes[0].legend(loc="lower right")
    axes[1].barh(list(importance)[::-1], list(importance.values())[::-1], color=SECOND)
    axes[1].set(xlabel="share in how the score varies", title="What mattered")
    if result._histogram is not None:
        listed = result.model.reservoir.activation
        functions = list(
            dict.fromkeys(map(Activation, listed if type(listed) is list else [listed]))
        )
        draw_activations(axes[2], functions, (result._histogram[:, 0], result._histogram[:, 1]))
        name = functions[0].name if len(functions) == 1 else "The activations"
        axes[2].set(
            xlabel="input", ylabel="f(input)", title=f"{name}, over the histogram of inputs"
        )
    return figure


def _methods(methods: Any) -> Figure:
    figure, (errors, weights) = panels(1, 2, (10, 1.5 + 0.25 * len(methods)), sharey=True)
    errors.barh(methods["method"], methods["error"], color=SECOND)
    errors.set(xlabel="mean scaled error", title="What was tried")
    weights.barh(methods["method"], methods["weight"], color=ACCENT)
    weights.set(xlabel="weight", title="What was kept")
    return figure
