import dataclasses
import functools
import pickle
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from .. import _core
from .._base.arrays import Array
from .._base.executors import Pool, Progress, Workers
from .._base.settings import Setting
from .._data.door import Data, Ids, Time
from .._data.form import Name
from .._reservoirs.reservoir import Reservoir
from .._tasks.forecaster import Forecaster
from .backtest import Backtest
from .objective import forecast_problem, search_options

if TYPE_CHECKING:
    import pandas as pd

    from .._tasks.classifier import Classifier, Labels
    from .._tasks.regressor import Regressor
    from .panel import PanelTuning

_MOST_HISTOGRAM_ROWS = 20_000
_NO_INTERVALS = "The series has too few rows for intervals."
_REPLAYED = (
    "By itself it would not keep the series' swings, so after {} steps a forecast goes on with "
    "stretches of the training rows."
)
Model = TypeVar("Model")


@dataclasses.dataclass(frozen=True, repr=False)
class Tuning(Generic[Model]):
    """What `tune` found. Print it for a report, or draw it with `millpond.plot.tuning`."""

    model: Model
    """Fitted to all of the data."""
    backtest: Backtest | None
    """Of a forecaster, over the last rows, which the search never saw."""
    _search: dict[str, Any]
    _histogram: Array | None = None

    def __post_init__(self) -> None:
        if self._search["untried"]:
            warnings.warn(_too_small(self._search["untried"]), stacklevel=4)

    @property
    def trials(self) -> "pd.DataFrame":
        """A DataFrame with a row for each trial: its status, score, measures and settings."""
        import pandas as pd

        rows = [
            {"status": t["status"], "score": t["score"]}
            | t["measures"]
            | ({"failure": t["failure"]} if t["failure"] else {})
            | _shown(t["settings"])
            for t in self._search["trials"]
        ]
        table = pd.DataFrame(rows).rename_axis("trial")
        table.insert(0, "chosen", table.index.isin(self._search["chosen"]))
        return table

    @property
    def settings(self) -> dict[str, Any]:
        """Of the model, or of an average's best member. `replace(**settings)` rebuilds that."""
        trial = self._search["trials"][self._search["chosen"][0]]
        return _shown(trial["settings"] | self._search.get("beyond_trial", {}))

    @property
    def importance(self) -> dict[str, float]:
        """Each searched setting's share in how the score varies, largest first."""
        return dict(sorted(self._search["importance"].items(), key=lambda item: -item[1]))

    def __repr__(self) -> str:
        trials, count = self._search["trials"], len(self._search["chosen"])
        horizon = self._search.get("horizon")
        aim = (
            ""
            if self.backtest is None
            else f" for the error over {horizon} steps"
            if horizon
            else " for valid time"
        )
        unsound = sum(trial["status"] in ("unstable", "failed") for trial in trials)
        mattered = [
            f"{name} ({share:.0%})" for name, share in self.importance.items() if share >= 0.05
        ]
        shown = {
            k: v for k, v in self.settings.items() if k not in ("fill_gaps", "drivers", "inferred")
        }
        plain = [m.baseline for m in getattr(self.model, "members", []) if m.baseline]
        also = "".join(f" and the {name} baseline" for name in plain)
        seasons = " and ".join(f"{length:g}" for length in self._search.get("seasons", []))
        lines = [
            f"Tuned{aim} in {len(trials)} trials, of which {unsound} were unstable or failed.",
            (
                f"The model averages {count} reservoirs{also}. The best: "
                if count > 1
                else "Chosen: "
            )
            + ", ".join(f"{name}={value}" for name, value in shown.items()),
            *([f"Seasons, in steps: {seasons}."] if seasons and not shown.get("filter") else []),
            *([_REPLAYED.format(shown["replay_after"])] if shown.get("replay_after") else []),
            *(
                [f"What mattered: {', '.join(mattered[:5])}."]
                if mattered and "reservoir" not in trials[self._search["chosen"][0]]["settings"]
                else []
            ),
            *([_too_small(self._search["untried"])] if self._search["untried"] else []),
            *([] if self.backtest is None else [str(self.backtest)]),
            *([] if getattr(self.model, "has_intervals", True) else [_NO_INTERVALS]),
        ]
        return "\n".join(lines)


def _too_small(untried: list[str]) -> str:
    return f"The budget was too small to try every choice. Left out: {', '.join(untried)}."


def _shown(settings: dict[str, Any]) -> dict[str, Any]:
    if isinstance(settings.get("reservoir"), dict):
        settings = settings | {"reservoir": Reservoir._from_value(settings["reservoir"])}
    return Reservoir._options_from(settings)


@overload
def tune(
    series: Data,
    units: int | None = ...,
    trials: int | None = ...,
    seed: int = ...,
    *,
    id: Ids,
    **options: Any,
) -> "PanelTuning": ...
@overload
def tune(
    series: Data | Sequence[Data],
    units: int | None = ...,
    trials: int | None = ...,
    seed: int = ...,
    *,
    targets: Data | Sequence[Data],
    **options: Any,
) -> "Tuning[Regressor]": ...
@overload
def tune(
    series: Data | Sequence[Data],
    units: int | None = ...,
    trials: int | None = ...,
    seed: int = ...,
    *,
    labels: "Labels",
    **options: Any,
) -> "Tuning[Classifier]": ...
@overload
def tune(
    series: Data | Sequence[Data],
    units: int | None = ...,
    trials: int | None = ...,
    seed: int = ...,
    **options: Any,
) -> Tuning[Forecaster]: ...
def tune(
    series: Data | Sequence[Data],
    units: int | None = None,
    trials: int | None = None,
    seed: int = 0,
    *,
    horizon: int | None = None,
    goal: Literal["valid_time", "error", "climate"] | None = None,
    targets: Data | Sequence[Data] | None = None,
    labels: "Labels | None" = None,
    seconds: float | None = None,
    reservoir: Reservoir | None = None,
    drivers: Sequence[Name] = (),
    inferred: Sequence[Name] = (),
    fill_gaps: bool = False,
    time: Time = None,
    id: Ids | None = None,
    batch: int = 8,
    threads: int = 0,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **settings: Setting,
) -> "Tuning[Any] | PanelTuning":
    """Search the activation function and the other settings, and fit the best to all of `series`.

    Candidates are scored by closed-loop forecasts on the end of the series, which they are not
    fitted to. Unless `seconds` is given, one seed gives one result on any number of threads.

    Args:
        units: The most that the model may have, over all its reservoirs. By default 300; a
            forecaster may have that many in each that it averages, and more on exact data.
        trials: By default, set by the size of the data: about ten seconds' worth on 5,000 rows.
        horizon: The steps ahead that matter. Without one, or with one longer than forecasts stay
            valid, a predictable series is tuned for valid time.
        goal: By default, it is chosen from the data. "climate" puts first that a long free run
            keeps the deviations and the spectrum of the series.
        targets: Tune a `Regressor` from `series` to these, on the last fifth of the rows.
        labels: Tune a `Classifier` of the sequences in `series`, by leave-one-out log loss.
        seconds: A budget in time.
        reservoir: One to start from, in place of an ESN. It keeps its size.
        drivers, inferred, fill_gaps, time: As in `Forecaster` and its `fit`.
        id: The column, or columns, that tell a long table's series apart. One fixed list of
            methods is then tried for them all, so `trials` and `seconds` have no effect. A
            `reservoir`, or any setting but `period`, describes the one model to fit.
        batch: Trials proposed at once, which is the most that can run in parallel.
        threads, executor, progress: As in `sweep`.
        settings: Any option of the model or its reservoir. A value fixes it, a (low, high) tuple
            bounds it, and a list gives its choices.

    >>> import millpond as mp
    >>> best = tune(mp.systems.lorenz(1000), units=50, trials=16, activation=["tanh", "gelu"])
    >>> best.model.forecast(10).shape, len(best.trials)
    ((10, 3), 16)
    """
    budget = {
        "units": units,
        "trials": trials,
        "seed": seed,
        "horizon": horizon,
        "seconds": seconds,
        "batch": batch,
    }
    if "physics" in settings or (settings.get("filter") and reservoir is None):
        raise ValueError(
            "tune tries filters by itself, and takes no physics; give those to Forecaster"
        )
    if goal and (targets is not None or labels is not None or id is not None):
        raise ValueError("goal is for forecasting one series, with no targets, labels or id")
    if targets is not None or labels is not None:
        if (targets is not None and labels is not None) or drivers or inferred or time or id:
            raise ValueError("targets, labels, and drivers or time belong to three different tasks")
        settings |= {"fill_gaps": True} if fill_gaps else {}
        return _tune_supervised(
            series,
            targets,
            labels,
            search_options(reservoir, settings, **budget),
            (threads, progress, executor),
        )
    if id is not None:
        from .._tasks.panel import search as search_panel
        from .panel import tuning_of

        template = Forecaster(reservoir, drivers=drivers, inferred=inferred).replace(**settings)
        is_fixed = reservoir is not None or settings.keys() - {"period"}
        if is_fixed and reservoir is None and units is not None:
            template = template.replace(units=units)
        shared = {
            "horizon": horizon,
            "units": units,
            "seed": seed,
            "period": settings.get("period"),
        }
        only = template._core if is_fixed else None
        found = search_panel(
            series, id, time, template._roles, shared, only, threads, executor, progress
        )
        return tuning_of(template, found)
    template, arrays, wishes = forecast_problem(
        series, time, drivers, inferred, fill_gaps, settings
    )
    options = search_options(reservoir, wishes, goal=goal or "auto", **budget)
    options["expected_periods"] = template._ending.expected_periods()
    evaluate = _evaluator(executor, "ForecastObjective", arrays, options)
    (core, tested), search = _core.tune(arrays, options, threads, progress, evaluate)
    model = template._with_core(core)
    is_esn = core.reservoir()["kind"] == "esn"
    histogram = (
        _core.activation_inputs(core, arrays[-1][-_MOST_HISTOGRAM_ROWS:]) if is_esn else None
    )
    return Tuning(
        model,
        Backtest(tested, model._ending, model._outputs(), len(arrays[-1])),
        search | {"beyond_trial": _beyond_trial(model, reservoir)},
        histogram,
    )


def _beyond_trial(model: Forecaster, given: Reservoir | None) -> dict[str, Any]:
    """What a trial's settings may leave out: the seed, safeguards, and the kind of reservoir."""
    defaults = Forecaster().settings
    own = {k: v for k, v in model.settings.items() if v != defaults[k] and k not in model._roles}
    return own | ({} if given is None else {"reservoir": given})


def _tune_supervised(
    inputs: Any, targets: Any, labels: Any, options: dict[str, Any], running: tuple[int, Any, Any]
) -> Tuning[Any]:
    from .._tasks.classifier import Classifier
    from .._tasks.regressor import Regressor

    threads, progress, executor = running
    task: Any
    if labels is None:
        task, given, tuner, objective = (
            Regressor(),
            targets,
            _core.tune_regressor,
            "regression_objective",
        )
    else:
        task, given, tuner, objective = (
            Classifier(),
            labels,
            _core.tune_classifier,
            "classification_objective",
        )
    first, second, *_, notes = task._training_data(inputs, given, *[None] * (labels is None))
    data = first, second
    core, search = tuner(
        *data, options, threads, progress, _evaluator(executor, objective, *data, options)
    )
    return Tuning(task._restored(core, notes), None, search)


def _evaluator(
    executor: Any, kind: str, *arguments: Any
) -> Callable[[list[Any], float | None], list[Any]] | None:
    """Evaluates a batch on the executor, whose workers each make the objective once."""
    if executor is None:
        return None
    pool = Pool(executor, (kind, arguments))

    def evaluate(batch: list[Any], score_to_beat: float | None) -> list[Any]:
        work = [(place, settings, score_to_beat) for place, settings in enumerate(batch)]
        trials = {item[0]: trial for item, trial in pool.completed(_evaluate, work)}
        return [trials[place] for place in range(len(batch))]

    return evaluate


def _evaluate(recipe: bytes, item: tuple[int, Any, float | None]) -> Any:
    return _objective(recipe).evaluate(*item[1:])


@functools.lru_cache(maxsize=1)
def _objective(recipe: bytes) -> Any:
    kind, arguments = pickle.loads(recipe)
    return getattr(_core, kind)(*arguments)
