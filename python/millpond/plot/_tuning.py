from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from .._reservoirs.activation import Activation
from ._activation import draw_activation
from ._style import ACCENT, FAINT, SECOND, panels, styled

if TYPE_CHECKING:
    from .._experiments.tune import Tuning


@styled
def tuning(result: "Tuning[Any]") -> Figure:
    """What was tried, what mattered, and the chosen activation over the histogram of its inputs."""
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
        function = Activation(result.model.reservoir.activation)
        draw_activation(axes[2], function, (result._histogram[:, 0], result._histogram[:, 1]))
        axes[2].set(
            xlabel="input",
            ylabel="f(input)",
            title=f"{function.name}, over the histogram of its inputs",
        )
    return figure
