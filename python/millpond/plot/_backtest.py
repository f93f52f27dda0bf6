from matplotlib.figure import Figure

from .._experiments.backtest import Backtest
from .._experiments.panel import PanelBacktest
from ._style import ACCENT, DARK, FAINT, panels, styled


@styled
def backtest(result: Backtest | PanelBacktest, level: float = 0.9, *, title: str = "") -> Figure:
    """Each method's error at each step ahead, and the share that the model's intervals held."""
    errors, covered = result.by_step, 100 * result.coverage(level)
    marker = "." if len(errors) <= 24 else ""
    figure, (above, below) = panels(2, 1, (8, 6), sharex=True, height_ratios=(2, 1))
    for name, dashes in zip(errors.columns[1:], ("-", "--", "-.", ":"), strict=False):
        above.plot(errors[name], dashes, color=DARK, linewidth=1, marker=marker, label=name)
    above.plot(errors["model"], color=ACCENT, linewidth=2, marker=marker, label="model")
    # A baseline that runs away must not flatten the rest.
    above.set_ylim(0, min(above.get_ylim()[1], 3 * errors.median(axis=1).max()) or 1)
    above.set_ylabel(
        "mean absolute error, in deviations"
        if isinstance(result, Backtest)
        else "mean scaled error"
    )
    below.axhline(100 * level, color=FAINT, linewidth=2.4)
    below.plot(covered, color=ACCENT, marker=marker)
    below.set(ylim=(0, 105), ylabel=f"in the {100 * level:g}% interval (%)", xlabel="steps ahead")
    below.locator_params(axis="x", integer=True)
    figure.legend(*above.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(title)
    return figure
