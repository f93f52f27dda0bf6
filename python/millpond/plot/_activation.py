from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._reservoirs.activation import Activation
from ._style import ACCENT, FAINT, panels, styled


@styled
def activation(function: Activation | str, histogram: tuple[Any, Any] | None = None) -> Figure:
    """An activation function, over the histogram of its inputs if given as (centres, density)."""
    figure, (panel,) = panels(1, 1, (6, 4))
    draw_activations(panel, [Activation(function)], histogram)
    panel.set(xlabel="input", ylabel="f(input)", title=str(Activation(function)))
    return figure


def draw_activations(
    panel: Any, functions: list[Activation], histogram: tuple[Any, Any] | None
) -> None:
    low, high = (functions[0].parameters.get(*end) for end in (("low", -5.0), ("high", 5.0)))
    if histogram is not None:
        centres, density = map(np.asarray, histogram)
        reach = 1.2 * np.abs(centres[density > 1e-3 * density.max()]).max(initial=0.5)
        low, high = -reach, reach
        behind = panel.twinx()
        behind.fill_between(centres, density, step="mid", color=FAINT, alpha=0.6, linewidth=0)
        behind.set(yticks=[], ylim=(0, None))
        panel.set_zorder(behind.get_zorder() + 1)
        panel.patch.set_visible(False)
    x = np.linspace(low, high, 401)
    for function in functions:
        color = ACCENT if len(functions) == 1 else None
        panel.plot(x, function(x), color=color, linewidth=1.8, label=str(function))
    if 1 < len(functions) <= 8:
        panel.legend()
    panel.set_xlim(low, high)
