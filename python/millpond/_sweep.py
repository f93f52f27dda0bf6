import dataclasses
import functools
import os
import pickle
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._convert import as_matrix, plain
from ._executors import Progress, as_executor, completed
from ._options import require_known, suggesting


@dataclasses.dataclass(frozen=True)
class SweepResult:
    """A finished sweep. The tables are DataFrames, read from its folder."""

    folder: Path
    axes: list[str]
    measures: list[str]

    @property
    def summary(self) -> Any:
        """A row for each point: means, standard errors and counts of failures."""
        return self._table("summary.csv")

    @property
    def trials(self) -> Any:
        """A row for each trial."""
        return self._table("trials.csv")

    @property
    def histogram(self) -> Any:
        """The density of the activation's inputs at each point, if it was measured."""
        return self._table("histogram.csv")

    def _table(self, name: str) -> Any:
        import pandas as pd

        return pd.read_csv(self.folder / name)


@suggesting
def sweep(
    study: Mapping[str, Any] | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    threads: int = 0,
    executor: Any = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Run trials over a grid of settings, and write tables and a plot to `folder`.

    Results are on disk as they complete. However it is stopped, the same call carries on, and ends
    with the same bytes, on any number of threads or workers.

    Args:
        study: A TOML file, or the same keys as a dict, where "series" may hold an array.
        threads: At most this many; 0 means every core.
        executor: A Dask client or a concurrent.futures.Executor to run the trials on.
        progress: Called with the trials done and the total.

    >>> import tempfile
    >>> study = {"trials": 2, "settings": {"ridge": 1e-9}, "grid": {"units": [20, 40]}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sweep(study, folder).summary["units"].tolist()
    [20, 40]
    """
    from . import plot

    result = run_study(_plain_study(study), Path(folder), threads, executor, progress)
    plot._style.save(plot.sweep(result), result.folder / "plot.png")
    return result


def run_study(
    study: dict[str, Any], folder: Path, threads: int, executor: Any, progress: Progress | None
) -> SweepResult:
    pool = None if executor is None else as_executor(executor)
    opened = _core.Sweep(study, folder)
    try:
        ensemble = opened.ensemble()
        if pool is None:
            opened.run(threads, progress)
        else:
            _run_on(pool, opened, progress)
    finally:
        opened.close()  # a traceback that keeps it alive must not keep the folder locked
    return SweepResult(folder, list(ensemble.study()["grid"]), ensemble.measures())


def _run_on(pool: Any, opened: Any, progress: Progress | None) -> None:
    ensemble = opened.ensemble()
    study = ensemble.study()
    done, total = opened.trials_done(), ensemble.points() * study["trials"]
    pending = (index for index in range(ensemble.batches()) if not opened.is_done(index))
    for index, results in completed(pool, _run_batch, pickle.dumps(study), pending):
        opened.record(index, results)
        done = min(done + len(results), total)
        if progress:
            progress(done, total)
    opened.write_tables()


def _run_batch(study: bytes, index: int) -> Any:
    return _ensemble(study).run_batch(index)


@functools.lru_cache(maxsize=1)
def _ensemble(study: bytes) -> Any:
    """So that a worker checks the grid once, not for every batch."""
    return _core.Ensemble.create(pickle.loads(study))


def _plain_study(study: Mapping[str, Any] | str | os.PathLike[str]) -> dict[str, Any]:
    base = Path()
    if not isinstance(study, Mapping):
        base, study = Path(study).parent, _read_toml(Path(study))
    keys = dict(study)
    require_known(
        keys, ["experiment", "trials", "seed", "measures", "protocol", "settings", "grid", "series"]
    )
    if isinstance(series := keys.get("series"), str | os.PathLike):
        series = {"file": series}
    if isinstance(series, Mapping):
        from ._tables.reader import read_table

        options = dict(series)
        if "file" not in options:
            raise ValueError("the series of a study needs a 'file'")
        series = read_table(base / options.pop("file"), **options)
    if series is not None:
        keys["series"] = as_matrix("series", series)
    result: dict[str, Any] = plain(keys)
    return result


def _read_toml(path: Path) -> dict[str, Any]:
    from ._tables.cells import decode

    try:
        study = tomllib.loads(decode(_core.read_file(path))[0])
    except (ValueError, RecursionError) as error:
        raise ValueError(f"cannot read {path} as TOML: {error}") from None
    if not study:
        raise ValueError(f"{path} is empty")
    return study
