from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._reservoirs.sorn import SORN
from .._reservoirs.sorn_recording import Recording
from ..sorn import weight_statistics
from ._style import ACCENT, DARK, SECOND, panels, styled


@styled
def raster(recording: Recording, steps: int = 300) -> Figure:
    """The spikes of the last so many steps."""
    if not recording.spikes.size:
        raise ValueError("the recording has no raster; record with raster=True")
    figure, axes = panels(2, 1, (9, 5.5), sharex=True, height_ratios=[4, 1])
    first = max(len(recording.spikes) - steps, 0)
    for panel, spikes, color, label in (
        (axes[0], recording.spikes, DARK, "excitatory unit"),
        (axes[1], recording.inhibitory_spikes, ACCENT, "inhibitory unit"),
    ):
        times, units = np.nonzero(spikes[first:])
        panel.scatter(first + times, units, s=2, color=color, marker="s", linewidths=0)
        panel.set(ylabel=label, ylim=(-1, spikes.shape[1]))
    axes[1].set_xlabel("step")
    figure.suptitle(
        "Spikes" if recording.condition == "active" else f"The network is {recording.condition}"
    )
    return figure


@styled
def weights(network: SORN) -> Figure:
    """The excitatory weights: where they lie, and their distribution."""
    matrix = network.weights().excitatory.tocoo()
    figure, (places, spread) = panels(1, 2, (10, 4.4))
    order = np.argsort(matrix.data)
    dots = places.scatter(
        matrix.col[order],
        matrix.row[order],
        s=5,
        c=matrix.data[order],
        cmap="magma_r",
        linewidths=0,
    )
    places.set(xlabel="from unit", ylabel="to unit", aspect="equal")
    figure.colorbar(dots, ax=places, label="weight")
    spread.hist(matrix.data[matrix.data > 1e-3], np.geomspace(1e-3, 1, 40), color=SECOND)
    spread.set(
        xscale="log",
        xlabel="weight",
        ylabel="connections",
        title=f"{np.mean(matrix.data <= 1e-3):.0%} are under 0.001",
    )
    return figure


@styled
def plasticity(recording: Recording, lines: int = 100) -> Figure:
    """The course of so many of the first weights and thresholds, from `record(..., every=)`."""
    if not recording.weights:
        raise ValueError("the recording has no weights; record with every=1000, say")
    first = recording.weights[0].tocoo()
    some = slice(None, None, max(first.nnz // lines, 1))
    courses = [matrix[first.row[some], first.col[some]] for matrix in recording.weights]
    figure, (above, below) = panels(2, 1, (9, 5.5), sharex=True)
    above.plot(recording.steps, courses, color=SECOND, alpha=0.4, linewidth=0.7)
    every = max(recording.thresholds.shape[1] // lines, 1)
    below.plot(
        recording.steps, recording.thresholds[:, ::every], color=ACCENT, alpha=0.4, linewidth=0.7
    )
    above.set_ylabel("excitatory weight")
    below.set(xlabel="step", ylabel="threshold")
    return figure


@styled
def learning(network: SORN, symbols: Any, stages: int = 50) -> Figure:
    """The course of adapting to the symbols (or to so many empty steps), at `stages` points."""
    total = symbols if isinstance(symbols, int) else len(symbols)
    edges = np.unique(np.linspace(0, total, stages + 1).astype(int))
    course = []
    for first, last in pairwise(edges):
        piece = int(last - first) if isinstance(symbols, int) else symbols[first:last]
        recording = network.record(piece, plastic=True, raster=False)
        network = recording.network
        now = network.weights()
        course.append(
            (
                recording.activity.mean() / network.excitatory,
                recording.spread,
                np.ma.masked_invalid(now.excitatory_thresholds).mean(),
                weight_statistics(network).log_deviation,
            )
        )
    figure, axes = panels(2, 2, (9, 5.5), sharex=True)
    labels = ("firing rate", "perturbation spread", "mean threshold", "deviation of ln weight")
    for panel, values, label in zip(axes, np.transpose(course), labels, strict=True):
        panel.plot(edges[1:], values)
        panel.set_ylabel(label)
    figure.supxlabel("plastic steps")
    return figure
