from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from ._style import DARK, panels, styled

if TYPE_CHECKING:
    import pandas as pd

_MOST_NUMBERED = 25


@styled
def confusion(counts: "pd.DataFrame", *, title: str = "") -> Figure:
    """The table of `Classifier.confusion`, shaded by the share of each true label's sequences."""
    values = counts.to_numpy()
    shares = values / np.maximum(values.sum(axis=1, keepdims=True), 1)
    side = min(3.5 + 0.3 * len(counts), 12)
    figure, (panel,) = panels(1, 1, (side + 1.2, side))
    image = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    panel.set_xticks(range(values.shape[1]), map(str, counts.columns), rotation=45, ha="right")
    panel.set_yticks(range(len(values)), map(str, counts.index))
    panel.set(xlabel="predicted", ylabel="true", title=title)
    for row, column in zip(*np.nonzero(values * (len(values) <= _MOST_NUMBERED)), strict=True):
        color = "white" if shares[row, column] > 0.6 else DARK
        panel.text(column, row, values[row, column], ha="center", va="center", color=color)
    figure.colorbar(image, ax=panel, label="share of the true label", shrink=0.8)
    return figure
