"""Presents the experiments of Lazar, Pipa and Triesch (2009)."""

from typing import Any

from .._base.text import mean_and_error, table_text
from ..plot import _sorn_study as figures
from .context import Context

_GOOD_SCORE = 0.95


def _table(summary: Any, keys: list[str], measures: list[str]) -> str:
    rows = [
        [*(row[key] for key in keys), *(mean_and_error(row[m], row[f"{m}_se"]) for m in measures)]
        for _, row in summary.iterrows()
    ]
    lines = [table_text([keys + measures, *rows])]
    for condition in ("silent", "saturated"):
        if count := round((summary[condition] * summary["trials"]).sum()):
            lines.append(f"{count} of the {summary['trials'].sum()} networks were {condition}.")
    return "\n".join(lines)


def thresholds(context: Context) -> str:
    summary = context.result.summary
    lines = [_table(summary, context.result.axes, ["rate", "inactive", "spread", "score"])]
    for number, (size, rows) in enumerate(summary.groupby("excitatory"), start=1):
        context.save(
            figures.thresholds(rows, f"Figure {number}: {size} excitatory units"), f"figure{number}"
        )
        scores = rows.pivot_table("score", ["te_max", "ti_max"], "network")
        if scores.shape[1] == 2:
            wins = (scores["sorn"] > scores["static"]).sum()
            lines.append(
                f"With {size} units, SORN beats the static reservoir "
                f"at {wins} of {len(scores)} settings."
            )
    return "\n".join(lines)


def counting(context: Context) -> str:
    summary = context.result.summary
    reached = summary.assign(n=summary["n"].where(summary["score"] >= _GOOD_SCORE, 0))
    longest = reached.pivot_table("n", "excitatory", "network", aggfunc="max").astype(int)
    size = min(longest.index, key=lambda units: abs(units - 200))
    at_one_size = summary[summary["excitatory"] == size]
    context.save(figures.counting(at_one_size, longest), "counting")
    rows = [["excitatory", *(f"n_max, {network}" for network in longest)], *longest.itertuples()]
    scores = _table(at_one_size, context.result.axes, ["score", "letter_score"])
    return f"{scores}\n\n{table_text(rows)}"


def occluder(context: Context) -> str:
    summary = context.result.summary
    context.save(
        figures.cases([(summary, "score", "By position"), (summary, "letter_score", "By letter")]),
        "occluder",
    )
    return _table(summary, ["case"], ["score", "letter_score", "rate", "spread"])


def ablations(context: Context) -> str:
    counted = context.result.summary
    at_random = context.run("sorn-homeostasis", context.result.folder / "homeostasis").summary
    groups = [
        (counted, "score", "Counting, n = 12"),
        *((at_random, m, "Random letters") for m in ("correlation", "entropy")),
    ]
    context.save(figures.cases(groups), "ablations")
    scores = _table(counted, ["case"], ["score", "letter_score"])
    activity = _table(at_random, ["case"], ["rate", "inactive", "correlation", "entropy"])
    return f"Counting, n = 12\n{scores}\n\nRandom letters\n{activity}"
