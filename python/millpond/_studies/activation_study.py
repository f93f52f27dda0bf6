"""Presents the experiments of Hurley, Restrepo and Shaheen (2023)."""

from typing import Any

from .. import _core, plot
from .._base.text import mean_and_error, table_text
from .._reservoirs.activation import Activation
from ..plot import _activation_study as figures
from .context import Context


def activations(context: Context) -> str:
    summary, printed = context.result.summary, _core.printed_horizons()
    plain_tanh = (
        context.run("tanh-inputs", context.result.folder / "tanh-inputs")
        if "activation" not in (context.options["settings"] or {})
        else None
    )
    given = (context.options["settings"] or {}).get("activation")
    own = [Activation(f) for f in (given if type(given) is list else [given]) if type(f) is dict]
    functions = {function.name: function for function in own}
    context.save(figures.table(summary, printed), "table1")
    context.save(figures.example(*_core.example_forecast(context.options)), "figure2")
    context.save(figures.shapes(summary, functions), "figure3")
    context.save(figures.inputs_of_each(context.result.histogram, functions), "figure7-each")
    if plain_tanh:
        context.save(figures.inputs_of_tanh(plain_tanh.histogram), "figure7")

    by_solver = {
        solver: rows.set_index("activation")
        for solver, rows in summary.groupby("solver", sort=False)
    }
    first = next(iter(by_solver.values()))
    rows: list[list[Any]] = [
        ["activation", "paper", *by_solver, "curvature", "entropy", "failures"]
    ]
    for name in first.index:
        ours = [table.loc[name] for table in by_solver.values()]
        rows.append(
            [
                name,
                mean_and_error(*printed[name]) if name in printed else "",
                *(mean_and_error(row["horizon"], row["horizon_se"]) for row in ours),
                f"{ours[0]['curvature']:.3f}",
                f"{ours[0]['entropy']:.2f}",
                " / ".join(str(row["diverged"] + row["singular"] + row["failed"]) for row in ours),
            ]
        )
    lines = ["Forecast horizon in Lyapunov times, mean ± standard error", table_text(rows), ""]
    names = [name for name in first.index if name in printed]
    for solver, table in by_solver.items() if len(names) > 2 else ():
        horizons = table.loc[names, "horizon"].tolist()
        with_paper = _core.correlation(horizons, [printed[name][0] for name in names])
        with_curvature = _core.correlation(horizons, table.loc[names, "curvature"].tolist())
        lines.append(
            f"Solver {solver}: correlation {with_paper:.3f} with the paper, "
            f"{with_curvature:.2f} with curvature."
        )
    return "\n".join(lines)


def against_size(context: Context) -> str:
    summary, parameter = context.result.summary, context.result.axes[-1]
    best = summary.loc[summary.groupby(parameter)["horizon"].idxmax()]
    context.save(
        figures.against_size(plot.sweep(context.result), best, parameter),
        "figure5" if parameter == "beta" else "figure6",
    )
    if parameter == "beta":
        context.save(figures.swishes(), "figure4")
    rows = [
        [
            f"{row[parameter]:g}",
            f"{row['units']:g}",
            mean_and_error(row["horizon"], row["horizon_se"]),
        ]
        for _, row in best.iterrows()
    ]
    return table_text([[parameter, "best units", "horizon"], *rows])


def against_measure(context: Context) -> str:
    summary, measure = (
        context.result.summary.dropna(subset=context.result.measures[1]),
        context.result.measures[1],
    )
    names = summary["activation"]
    families = {
        "The 16 functions": summary[~names.str.contains("(", regex=False)],
        "swish, β from 0.01 to 1": summary[names.str.startswith("swish(")],
        "shifted tanh, shift from −3 to 3": summary[names.str.startswith("shifted_tanh(")],
    }
    context.save(
        figures.against_measure(families, measure),
        "figure8" if measure == "curvature" else "figure9",
    )
    rows: list[list[Any]] = [
        ["family", "correlation with horizon", f"range of {measure}", "best at", "its horizon"]
    ]
    for label, family in families.items():
        if len(family):
            best = family.loc[family["horizon"].idxmax()]
            correlation = _core.correlation(family[measure].tolist(), family["horizon"].tolist())
            rows.append(
                [
                    label,
                    f"{correlation:.2f}",
                    f"{family[measure].min():.2f} to {family[measure].max():.2f}",
                    f"{best[measure]:.2f}",
                    mean_and_error(best["horizon"], best["horizon_se"]),
                ]
            )
    return table_text(rows)
