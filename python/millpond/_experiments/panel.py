"""What a search over a long table found."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from .._base.text import table_text
from .._tasks.forecaster import Forecaster
from .._tasks.panel import Searched

_MOST_NAMED = 5
_REMEDIES = {
    "too short": "which borrow their season and spread from the others",
    "bad values": "whose text and infinite values are taken as gaps",
    "repeated times": "whose rows that disagree are taken as gaps",
    "uneven times": "which are off the calendar, and whose rows are taken as one step apart",
    "failed": "whose last value is repeated",
    "empty": "which have no values, and no forecast",
}


class PanelBacktest:
    """Forecasts of the last rows of a sample of a panel's series. Print it for a report.

    Errors are absolute, over each series' mean change from one season to the next.

    Attributes:
        best: "model" if it beats both baselines by more than noise; otherwise the better of those.
        by_series: The model's error on each series that was tested, worst first.
        by_step: Each method's error at each step ahead.
    """

    def __init__(self, found: Searched) -> None:
        summary, ids = found.backtest.summary(), found.model.ending.ids
        self._core = found.backtest
        self._methods = {method["name"]: method for method in summary["methods"]}
        self.best: str = summary["best"]
        tested = ids.iloc[[series for series, _ in summary["by_series"]]]
        self.by_series = pd.Series(
            [error for _, error in summary["by_series"]],
            tested.set_index(list(ids.columns)).index,
            float,
            "error",
        )
        steps = pd.DataFrame({name: m["by_step"].ravel() for name, m in self._methods.items()})
        self.by_step = steps.set_axis(pd.RangeIndex(1, len(steps) + 1, name="step"))

    @property
    def errors(self) -> pd.DataFrame:
        """A DataFrame with a row for each method."""
        return pd.DataFrame({"error": {n: m["scaled_error"] for n, m in self._methods.items()}})

    def coverage(self, level: float = 0.9) -> pd.Series:
        """At each step ahead, the share of what followed that the model's intervals held."""
        return pd.Series(np.ravel(self._core.coverage(level)), self.by_step.index, name="coverage")

    def __repr__(self) -> str:
        if self.by_series.empty:
            return "No series has enough rows to test a forecast on."
        rows = [[f"  {name}", error] for name, error in self.errors["error"].items()]
        worst = self.by_series.head(_MOST_NAMED).items()
        verdict = (
            "The model beats both baselines."
            if self.best == "model"
            else f"The {self.best} baseline beats the model here."
            if self._methods[self.best]["is_ahead"]
            else f"The model is no better than the {self.best} baseline, to within noise."
        )
        return (
            f"Mean scaled error over the last {len(self.by_step)} steps of a sample of "
            f"{len(self.by_series)} series:\n{table_text(rows)}\n{verdict}\n"
            f"The worst series: {', '.join(f'{name} ({error:.3g})' for name, error in worst)}."
        )


@dataclasses.dataclass(frozen=True, repr=False)
class PanelTuning:
    """What `tune` found for a long table. Print it for a report."""

    model: Forecaster
    backtest: PanelBacktest
    _summary: dict[str, Any]

    @property
    def trials(self) -> pd.DataFrame:
        """A DataFrame with a row for each method: its held-out error, and its weight."""
        return pd.DataFrame(self._summary["methods"]).rename_axis("trial")

    @property
    def seasons(self) -> list[float]:
        """Their lengths, in steps."""
        return list(self._summary["seasons"])

    def __repr__(self) -> str:
        status = self.model.status
        used = self.trials.query("weight > 0").sort_values("weight", ascending=False, kind="stable")
        heaviest = "; ".join(f"{m.method} ({m.weight:.0%})" for m in used.head(4).itertuples())
        seasons = " and ".join(f"{length:g}" for length in self.seasons)
        lines = [
            f"Tuned on {len(status)} series, for the error over {self._summary['horizon']} steps.",
            f"The model blends {len(used)} of {len(self.trials)} methods: {heaviest}.",
            *([f"Seasons, in steps: {seasons}."] if seasons else []),
            str(self.backtest),
            *_flaws_text(status),
            *(
                []
                if self.model.has_intervals
                else ["The series have too few rows for intervals, or never change."]
            ),
        ]
        return "\n".join(lines)


def tuning_of(model: Forecaster, found: Searched) -> PanelTuning:
    return PanelTuning(model._become(found.model), PanelBacktest(found), found.summary)


def _flaws_text(status: pd.Series) -> list[str]:
    """A line for each status but "ok"."""
    lines = []
    for flaw, remedy in _REMEDIES.items():
        if len(ids := status.index[status == flaw]):
            more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
            named = ", ".join(map(str, ids[:_MOST_NAMED]))
            lines.append(f"Series with the status {flaw!r}, {remedy}: {named}{more}.")
    return lines
